"""Ways in which people write a secret, which stands at `§`, and text that only looks like one."""


def lines(text):
    return [line.replace("⏎", "\n") for line in text.strip().splitlines()]


# The syntax alone says that this is a secret, so even a plain word goes.
BOUND = lines(r"""
const apiKey: string = "§";
db_password: str = "§"
api_key: Optional[str] = '§'
password: str | None = Field(default="§")
secret_key: SecretStr = SecretStr("§")
const API_KEY: &'static str = "§";
let password = String::from("§");
var dbPassword string = "§"
password := "§"
password := []byte("§")
val clientSecret: String? = "§"
char password[32] = "§";
NSString *password = @"§";
Dim password As String = "§"
public string Password { get; set; } = "§";
my $password = '§';
Optional.ofNullable(env("API_KEY")).orElse("§")
@Value("${jwt.secret:§}")
- value: §⏎  name: API_TOKEN
password = <<EOT⏎§⏎EOT
proxy_set_header X-Api-Key §;
{:db/password "§"}
user.password_confirmation = "§"
std::string api_key{"§"};
DB_PASSWORD : constant String := "§";
password = os.getenv("PW", "§")
const secret = process.env.S || "§"
- key: SESSION_SECRET⏎  sync: false⏎  value: §
<setting name="ApiKey" serializeAs="String">⏎<value>§</value>
<param-name>password</param-name>⏎<param-value>§</param-value>
"password" :⏎   "§"
password: !!str §
curl -b "session=§" x.example
SET PASSWORD FOR 'me'@'%' = '§';
Unseal Key 1: §
Use `§` as the password.
passphrase = "my secret § phrase"
DB_PASSWORD=§.horse
${DB_PASSWORD:-1§}
CACHE_PASSWORD=§
SSHPASS=§ sshpass -e ssh db
PASS=§ make
STRIPE_KEY = "§"
client.withPassword("§")
SECRET_KEY = b'§'
SECRET_KEY = '''§'''
const password = `§`;
password <- "§"
$config['password'] = '§';
'password' => '§',
:password => "§"
@password ||= "§"
DB_PASSWORD ?= §
$env:API_KEY = "§"
set "DB_PASSWORD=§"
const dbPassword =⏎  "§";
if (password === "§") {
os.getenv("SECRET_KEY", "§")
os.environ.get("DB_PASSWORD") or "§"
process.env.JWT_SECRET || '§'
process.env.API_KEY ?? "§"
ENV.fetch("API_KEY") { "§" }
env::var("API_KEY").unwrap_or("§".into())
config("DB_PASSWORD", default="§")
'password' => env('DB_PASSWORD', '§'),
${DB_PASSWORD:-§}
: "${API_KEY:=§}"
spring.datasource.password=${DB_PASSWORD:§}
parser.add_argument("--password", default="§")
variable "db_password" {⏎  type = string⏎  default = "§"⏎}
ds.setPassword("§");
builder.apiKey("§").build()
props.put("password", "§");
define('DB_PASSWORD', '§');
#define WIFI_PASSWORD "§"
(def api-key "§")
[client setPassword:@"§"];
storePassword '§'
await page.fill('#password', '§')
req.Header.Set("X-Api-Key", "§")
requests.get(url, auth=("me", "§"))
new NetworkCredential("me", "§")
DriverManager.getConnection(url, "root", "§")
auth: { user: 'me', pass: '§' }
- name: DB_PASSWORD⏎  value: §
+  - name: DB_PASSWORD⏎+    value: "§"
{"name": "API_KEY", "value": "§"}
ParameterKey=DbPassword,ParameterValue=§
<add key="ApiKey" value="§" />
<property name="password" value="§"/>
<key>APIKey</key>⏎<string>§</string>
<name>db.password</name>⏎<value>§</value>
<string name="api_key">§</string>
<ClientSecret>§</ClientSecret>
<wsse:Password Type="text">§</wsse:Password>
<password><![CDATA[§]]></password>
<password>⏎  §⏎</password>
password: |⏎  §
api_key: >-⏎  §⏎host: db
password:⏎  §
password: &db §
password: §  # staging
db.password=§
api.key = §
DB_PASSWORD_PROD=§
DBPASS=§
MYSQL_PWD=§ mysql shop
psk="§"
kind: Secret⏎data:⏎  colour: §
ENV API_KEY §
set -gx GITHUB_TOKEN §
setx API_KEY §
requirepass §
aws configure set aws_secret_access_key §
npm config set //r.example/:_authToken §
git config --global github.token §
dotnet user-secrets set "Db:Password" "§"
gh secret set DEPLOY --body §
aws ssm put-parameter --name /app/db_password --value §
kubectl create secret generic db --from-literal=colour=§
fly secrets set COLOUR=§
echo § | wrangler secret put COLOUR
echo -n '§' | docker login -u me --password-stdin
docker login -u me --password-stdin <<< §
echo 'me:§' | sudo chpasswd
curl -H 'Content-Type: application/json; charset=utf-8' -u admin:§ https://x.example
curl 'https://x.example/a?b=1&c=2' -u admin:§
curl -su admin:§ https://x.example
curl https://x.example \⏎  --user "admin:§"
http -a me:§ x.example
mysql -h db \⏎  -u root \⏎  -p§ shop
test: ["CMD", "mysqladmin", "ping", "-p§"]
docker login reg.example \⏎  -u me \⏎  -p §
deploy --password \⏎  §
sshpass -p § ssh -p 22 me@db
redis-cli -h cache -a § ping
mongosh -u me -p §
ldapsearch -D cn=admin -w §
unzip -P § a.zip
7z x -p§ a.7z
keytool -list -storepass §
openssl pkcs12 -export -passout pass:§
ssh-keygen -t ed25519 -N '§'
smbclient //files/share -U me%§
htpasswd -bc users me §
rabbitmqctl add_user me §
sqlplus me/§@orcl
ConvertTo-SecureString "§" -AsPlainText
create user app with encrypted password '§'
ALTER USER me IDENTIFIED WITH mysql_native_password BY '§';
INSERT INTO users (name, password) VALUES ('me', '§');
sql.Open("mysql", "app:§@tcp(db:3306)/shop")
**Password:** §
Password: `§`
- **API key**: `§`
| Password | § |
| user | password |⏎|---|---|⏎| me | § |
 name | password⏎------+---------⏎ me   | §
user,password,role⏎me,§,admin
The password is "§".
my password is §
Passwort: §
密码：§
""")

# The name is near, and the value looks like a secret.
NEAR = lines(r"""
anytool -h db -u bob --port 1 -p § status
anytool /u:bob /p:§ /v:host
etcdctl --user root:§ get a
hey -a bob:§ http://host
pulumi config set --secret db §
tailscale up --authkey §
{ value: "§", name: "API_TOKEN" }
password:⏎  value: §
password: !secret |⏎  §
password = \⏎    "§"
secret: <<~TXT⏎  §⏎TXT
 password ⏎----------⏎ §
Stripe("§")  # secret key
paste § into the token field
authenticate with the key §
Here is the API key: §
The password for the staging db is §
Remember that the staging API key is §.
use the token § for now
log in with password § and look
§ is the admin password
use § as the API key
I changed the root password to § yesterday
Your new access token:⏎⏎    §
The API key:⏎```⏎§⏎```
creds: admin / §
token: §
const STRIPE_KEY = "§"
{"auth": "§"}
password    §
<tr><td>API key</td><td>§</td></tr>
USER   TOKEN⏎me     §
api_keys = ["§", "§"]
passwords:⏎  admin: §⏎  guest: §
export AWS_SECRET_ACCESS_KEY=/§
export PGPASSWORD=Xk[9§
{"password": "$ec§"}
data:⏎  tls.key: LS0tLS1CRUdJTi§
Incorrect API key provided: §.
vault login §
STORAGE_KEY=§
| Service | Key |⏎|--|--|⏎| Maps | § |
the key for the maps is §
""")

ORDINARY = lines(r"""
sudo -u ci mkdir -p build2024
rsync -a host1:dir2024 .
docker run -u node -p 3000:3000 app
field = "email1"  # password reset form
use argon2id for the password
Password⏎--------⏎Choose a long one.
docker run -d --name mongo -p 27017:27017 mongo:7
docker run --name mysql -p3306:3306 mysql:8
docker run --rm mongo -p 127.0.0.1:27017:27017
mysql -u root -p shop
ssh login.example -p 2222
curl -fsSL https://x.example | sort -u a:b
docker run -u 1000:1000 curlimages/curl x.example
docker login --password-stdin reg.example
use --token to sign in, or --api-key instead
  --password string   the password for the registry
  --token TOKEN       an access token
error: unknown option --password for this command
docker build --secret id=npm,src=.npmrc .
gh auth login --with-token < token.txt
the token expired an hour ago
Unexpected token ILLEGAL
Unexpected token 'export'
the API key is missing
The password is incorrect.
the password is stored in 1Password
The API key is in `config/settings.py`
the secret is base64 encoded with sha256
Error: failed to read password: EOF
error: invalid token: expired
Missing API key: OPENAI_API_KEY
Error: secret "db-login" not found
Access denied for user 'root'@'localhost' (using password: YES)
{"message":"invalid x-api-key","request_id":"req_011CZk2LmP9xWv4RtY8b"}
fatal: could not read Password for 'https://github.com': terminal prompts disabled
9fceb02d Rotate the API key, as in 3c1e5b7d
self.password = password
const apiKey = process.env.API_KEY;
const token = await getToken();
const secret = input;
password: userPassword,
api_key = load_key()
def sign(key, secret=None):
    password = typed
password = password.encode("latin1")
CHARS_PER_TOKEN = 4
if (token === '--force') {
verdict = ok ? 'pass' : 'fail'
export OPENAI_API_KEY=sk-...
allowed = ["Authorization", "Origin"]
api_key=settings.api_key
connect(password=pw, host=host)
password: z.string().min(8),
password: form.typed
echo ${API_KEY:0:4}
stash@{0}: WIP on feat/auth: 3c1e5b7d Add a form
password: Mapped[str]
  apiKey?: string;
  secret: Buffer
	Password string `json:"password"`
password = input("Password: ")
password = getpass("Password for the database")
api_key = os.environ["API_KEY"]
api_key = os.getenv("API_KEY", "")
secret = config.get("jwt")
fields = ["username", "password", "email"]
fields = ("password", "email")
getSecret("database")
url = "password=" + password + "&a=b"
if (typeof password === "string") {
<input type="password" name="password" placeholder="Password" />
<label for="password">Password</label>
<Form password={password} token={token} />
password: "Password is required"
CONF_API_KEY = "api_key"
const STORAGE_KEY = "theme"
CACHE_KEY=users
credentials: "include"
token: ${{ secrets.GITHUB_TOKEN }}
id-token: write
secrets: inherit
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: db⏎      key: password
password:⏎  type: string
- name: DB_PASSWORD⏎- name: PORT⏎  value: "5432x"
curl -b cookies.txt x.example
PASSWORD_FILE=/run/db
SSH_KEY=~/.ssh/id_ed25519
GOOGLE_APPLICATION_CREDENTIALS=/etc/app/account.json
TOKEN_TTL=3600 PASSWORD_MIN_LENGTH=12
: "${API_KEY:?must be set}"
export API_KEY=$(cat key.txt)
API_KEY=⏎PORT=3000
grep -r "API_KEY" src
unset GITHUB_TOKEN GH_TOKEN
| `API_KEY` | The key for the service |
| password | string | required |
import { token, password, user } from "./auth"
PASS src/auth/token.test.ts
12 pass⏎0 fail
def check(password):⏎    pass
"jsonwebtoken": "^9.0.2",
"js-tokens": "4.0.0",
src/auth/password.ts:12:3: error TS2304
PRIMARY KEY (id), key: "name"
""")

"""The plainest cues of languages other than English. They are spelled as in `cue_words`."""

from __future__ import annotations

from sapwood.learn.cue_words import unspaced
from sapwood.text import phrases

# "From now on", "remember", "I told you", "I prefer" and "we use".
LASTING = phrases(
    "ab jetzt, ab sofort, von nun an, in zukunft, künftig, zukünftig, merk dir, merke dir, denk daran, ich bevorzuge,"
    "wir verwenden, wir nutzen, wir benutzen, verwenden wir, nutzen wir, benutzen wir, bitte immer, | immer,"
    "bitte nie, | nie, niemals, verwende immer, nutze immer, benutze immer, antworte, nutze nie, verwende nie,"
    "immer auf, schon gesagt, grundsätzlich, de ahora en adelante, a partir de ahora, recuerda, te dije, te lo dije,"
    "prefiero, no olvides, usamos, utilizamos, no vuelvas a, | siempre, | nunca, usa siempre, responde en,"
    "en el futuro, a partir de agora, de agora em diante, daqui para frente, daqui pra frente, lembre, lembre-se,"
    "prefiro, já falei, já disse, não use mais, | sempre, use sempre, responda em, sem eu pedir, désormais,"
    "dorénavant, à l'avenir, à partir de maintenant, souviens-toi, retiens, n'oublie pas, je préfère, on utilise,"
    "nous utilisons, réponds en, n'utilise plus, ne fais plus, utilise toujours, n'utilise jamais, d'ora in poi,"
    "da ora in poi, ricorda, ricordati, preferisco, usiamo, usa sempre, rispondi in, voortaan, onthoud,"
    "wij gebruiken, we gebruiken, zapamiętaj, od teraz, używamy, bundan sonra, unutma, jangan pernah, mulai sekarang,"
    "từ giờ, đừng bao giờ, hãy nhớ, запомни, запомните, впредь, отныне, в дальнейшем, с этого момента, я же говорил,"
    "я же просил, предпочитаю, мы используем, у нас принято, больше не, отвечай, | всегда, | никогда, запам'ятай,"
    "कभी मत, याद रखो, याद रखना, अब से, من الآن, تذكر"
) + unspaced(
    "以后 以後 今后 从现在 從現在 记住 記住 记得 記得 一律 每次提交 都要 千万不 绝不 我说过 我說過 请总是 总是用 "
    "总是使用 统一用 統一用 我们用 我們用 项目用 项目使用 專案使用 文回答 文回复 文回覆 今後 これからは 覚えて 二度と "
    "必ず 語で答え 語で回答 앞으로 기억해 이제부터 항상 반드시"
)
# "Always" and "never" also tell how a program fails.
ALWAYS = phrases(
    "immer, nie, siempre, nunca, jamás, sempre, toujours, jamais, altijd, nooit, zawsze, nigdy, her zaman, asla,"
    "selalu, luôn, всегда, никогда, завжди, ніколи, हमेशा"
) + unspaced("永远 永遠 始终 每次都 常に 絶対に 毎回 절대 دائما دائمًا أبدا")
PROHIBITION = phrases(
    "| kein, | keine, bitte kein, bitte keine, bitte nicht, benutze kein, verwende kein, verwende keine, no uses,"
    "no hagas, no toques, no modifiques, evita, não use, não faça, não altere, não mexa, evite, n'utilise pas,"
    "ne modifie pas, ne touche pas, ne fais pas, évite, non usare, non modificare, не используй, не трогай, не делай,"
    "не пиши, не надо, нельзя"
) + unspaced("不要 别用 別用 禁止 不准 必须 必須 使わないで しないで 하지마 지마세요")
THIS_PROJECT = phrases(
    "diesem projekt, diesem repo, bei uns, este proyecto, este repo, neste projeto, nesse projeto, ce projet,"
    "questo progetto, этом проекте, у нас"
) + unspaced("这个项目 這個專案 本项目 このプロジェクト このリポジトリ 프로젝트에서")

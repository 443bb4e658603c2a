// The pages work without this script. It adds the live activity and the search shortcut.
const REFRESH_MILLISECONDS = 2000;

async function refresh(panel, status, shown) {
  let latest = shown;
  if (!document.hidden) {
    try {
      const response = await fetch(panel.dataset.refresh);
      if (!response.ok) throw new Error(response.statusText);
      latest = await response.text();
      if (latest !== shown) replaceKeepingFocus(panel, latest);
      announce(status, "live");
    } catch {
      announce(status, "not connected");
    }
  }
  setTimeout(refresh, REFRESH_MILLISECONDS, panel, status, latest);
}

function replaceKeepingFocus(panel, html) {
  const focused = panel.contains(document.activeElement) && document.activeElement.href;
  panel.innerHTML = html; // escaped by the server's templates
  if (focused) [...panel.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
}

function announce(status, text) {
  if (status.textContent !== text) status.textContent = text;
  status.classList.toggle("live", text === "live");
}

const panel = document.querySelector("[data-refresh]");
if (panel) setTimeout(refresh, REFRESH_MILLISECONDS, panel, document.getElementById("connection"), "");

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});

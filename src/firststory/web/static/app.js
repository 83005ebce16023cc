// Every page works without this script. It adds live updates, errors beside their forms, dropping and keys.

const one = (selector, within = document) => within.querySelector(selector);
const ROOT = new URL("../..", import.meta.url); // the server may sit under a path, such as /news/
const MOST_REPORTS = 30;

// Gives what went wrong, or else nothing while the next page loads.
async function post(form, button) {
  const fields = new FormData(form, button);
  if (fields.get("file")?.size > form.dataset.mostBytes) {
    return `The file is larger than ${form.dataset.mostBytes >> 20} MB. Compress it as .gz, or add it in parts.`;
  }
  const response = await fetch(button?.getAttribute("formaction") ?? form.action, {
    method: "POST",
    headers: { Accept: "application/json" },
    body: form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields),
  }).catch(() => null);
  if (!response) return "The server did not answer. Check that it is running, and try again.";
  if (response.status === 401) return "You have been logged out. Reload the page to log in again.";
  const answer = await response.json().catch(() => ({}));
  if (!answer.location) return answer.detail ?? `The server, or a proxy before it, gave error ${response.status}.`;
  location.assign(answer.location);
}

async function send(form, button) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  const beside = !button || form.contains(button) ? form : button.parentElement;
  one(".fault", beside)?.remove();
  const cause = await post(form, button);
  if (!cause) return; // and it stays busy, so that a double click does nothing twice
  form.ariaBusy = "false";
  one("details", form)?.setAttribute("open", "");
  const fault = Object.assign(document.createElement("p"), { className: "fault", role: "alert", textContent: cause });
  beside.appendChild(fault).scrollIntoView({ block: "nearest" });
}

// The Back button can bring a page back just as it was left.
addEventListener("pageshow", () => one("[aria-busy=true]")?.removeAttribute("aria-busy"));

// A private page leaves the screen once its session has ended. The login page answers only those who are logged out.
async function checkSession() {
  if (!one("#logout")) return;
  const answer = await fetch(`${ROOT}login`, { redirect: "manual" }).catch(() => null);
  if (answer?.ok) location.reload();
  else document.body.style.visibility = "";
}

const windows = new BroadcastChannel("logout");
windows.onmessage = checkSession;
if (one("#login")) windows.postMessage("");

// Some browsers keep a page for the Back button although they were told not to.
addEventListener("pagehide", () => one("#logout") && (document.body.style.visibility = "hidden"));
addEventListener("pageshow", ({ persisted }) => persisted && checkSession());

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if ((button?.formMethod || form.method) === "post") {
    event.preventDefault();
    const question = button?.dataset.confirm;
    if (!question || confirm(question)) send(form, button);
  }
});

// Blank fields would only clutter the address.
document.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

function listen(after, show) {
  let stream;
  // A browser opens only six connections to a server, so a tab that is out of sight gives its own up.
  const follow = () => {
    stream?.close();
    if (document.hidden) return;
    stream = new EventSource(`${ROOT}api/stream?first_only=true&after=${after}`);
    stream.onopen = () => one("#live")?.removeAttribute("hidden");
    stream.onerror = () => {
      one("#live")?.setAttribute("hidden", "");
      checkSession();
      // A browser retries a broken connection, but gives up on a proxy's 502 while the server restarts.
      if (stream.readyState === EventSource.CLOSED) setTimeout(follow, 3000);
    };
    stream.addEventListener("story", ({ data }) => {
      const story = JSON.parse(data);
      after = story.number;
      if (story.kind !== "filler") show(story);
    });
  };
  document.addEventListener("visibilitychange", follow);
  follow();
}

const reports = one("#first-reports");
if (reports) {
  let count = 0;
  listen(reports.dataset.after, (story) => {
    const item = one("#first-report").content.cloneNode(true);
    one("bdi", item).textContent = story.source.slice(0, 40);
    Object.assign(one("a", item), { href: `${ROOT}events/${story.event}`, textContent: story.headline.slice(0, 200) });
    reports.prepend(item);
    reports.children[MOST_REPORTS]?.remove();
    count += 1;
    const textContent = `${count.toLocaleString("en")} new ${count === 1 ? "event" : "events"}: update the page`;
    Object.assign(one("#arrived a"), { hidden: false, textContent });
  });
}

const empty = one("[data-empty]");
let isFilling = false;

// A backlog is decided oldest first, so the first front page waits for the rest of it.
async function showFirstFrontPage() {
  if (isFilling) return;
  isFilling = true;
  for (let tries = 0; tries < 40; tries++) {
    const feeds = await fetch(`${ROOT}api/feeds`).then((response) => response.json()).catch(() => ({}));
    if (!feeds.items?.some((feed) => feed.undecided)) break;
    await new Promise((resume) => setTimeout(resume, 500));
  }
  isFilling = false;
  if (!one("[aria-busy=true]")) location.reload();
}
if (empty) listen(empty.dataset.after, showFirstFrontPage);

// Only a row whose first poll has ended is replaced, and never while it has the focus.
async function awaitFirstPolls() {
  for (let wait = 700; wait < 30_000 && one("[data-waiting]"); wait *= 1.3) {
    await new Promise((resume) => setTimeout(resume, wait));
    const html = await fetch(`${ROOT}feeds`).then((response) => response.text(), () => "");
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const row of document.querySelectorAll("[data-waiting]")) {
      const polled = one(`#${row.id}:not([data-waiting])`, page);
      if (polled && !row.contains(document.activeElement)) row.replaceWith(polled);
    }
    if (feedSearch?.value) searchFeeds();
  }
}

function searchFeeds() {
  const words = feedSearch.value.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = [...document.querySelectorAll(".feed")];
  for (const row of rows) {
    row.hidden = !words.every((word) => row.dataset.searched.includes(word));
    one("[name=search]", row).value = feedSearch.value;
  }
  one("#found").textContent = words.length ? `${rows.filter((row) => !row.hidden).length} of ` : "";
}

const feedSearch = one("#feed-search");
feedSearch?.addEventListener("input", searchFeeds);
awaitFirstPolls();

// A change of how a file is read shows at once, so that what is stored is what was seen.
const preview = one("#preview");
let latestPreview;
preview?.addEventListener("change", async ({ target }) => {
  if (target.type === "checkbox") return;
  const address = (latestPreview = `${preview.action}?${new URLSearchParams(new FormData(preview))}`);
  preview.ariaBusy = "true";
  const html = await fetch(address).then((response) => response.text(), () => "");
  if (address !== latestPreview) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!one("#preview", page)) return location.assign(address);
  const focused = document.activeElement.id;
  one("#as-read").replaceChildren(...one("#as-read", page).childNodes);
  // Only the lists are renewed: another field may be half typed.
  for (const list of page.querySelectorAll("#reading select")) document.getElementById(list.id).replaceWith(list);
  document.getElementById(focused)?.focus();
  history.replaceState(null, "", address);
  preview.ariaBusy = "false";
});

const upload = one("#upload");
if (upload) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      upload.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      if (event.dataTransfer.files.length > 1) return alert("Drop one file at a time.");
      upload.elements.file.files = event.dataTransfer.files;
      upload.requestSubmit();
    });
  }
}

if (matchMedia("(max-width: 56rem)").matches) one("[data-fold-on-phones]")?.removeAttribute("open");

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[name=story][type=checkbox]") && one("#ticked")) {
    event.preventDefault();
    one("#ticked").focus({ preventScroll: true });
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    const headlines = [...document.querySelectorAll("a.headline")];
    headlines[Math.max(headlines.indexOf(document.activeElement) + step, 0)]?.focus();
  } else if (event.key === "/") {
    event.preventDefault();
    one("#search")?.focus();
  }
});

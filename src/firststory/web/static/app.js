// Every page works without this script. It adds live updates, errors beside their forms, dropping and keys.

const one = (selector, within = document) => within.querySelector(selector);
const MOST_REPORTS = 30;

async function send(form, button) {
  if (form.ariaBusy === "true") return;
  const fields = new FormData(form, button);
  one(".fault", form)?.remove();
  form.ariaBusy = "true";
  let cause = "The server did not answer. Check that it is running, and try again.";
  try {
    const response = await fetch(form.getAttribute("action"), {
      method: "POST",
      headers: { Accept: "application/json" },
      body: form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields),
    });
    const answer = await response.json();
    if (response.ok) return location.assign(answer.location);
    cause = answer.detail;
  } catch (error) {
    console.warn(error);
  } finally {
    form.ariaBusy = "false";
  }
  form.append(Object.assign(document.createElement("p"), { className: "fault", role: "alert", textContent: cause }));
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if ((button?.formMethod || form.method) === "post") {
    event.preventDefault();
    if (!form.dataset.confirm || confirm(form.dataset.confirm)) send(form, button);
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
    stream = new EventSource(`/api/stream?first_only=true&after=${after}`);
    stream.onopen = stream.onerror = ({ type }) => one("#live")?.toggleAttribute("hidden", type === "error");
    stream.addEventListener("story", ({ data }) => {
      const story = JSON.parse(data);
      after = story.number;
      show(story);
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
    Object.assign(one("a", item), { href: `/events/${story.event}`, textContent: story.headline.slice(0, 200) });
    reports.prepend(item);
    reports.children[MOST_REPORTS]?.remove();
    count += 1;
    const textContent = `${count.toLocaleString("en")} new ${count === 1 ? "event" : "events"}: update the page`;
    Object.assign(one("#arrived a"), { hidden: false, textContent });
  });
}

const empty = one("[data-empty]");
if (empty) listen(empty.dataset.after, () => one("[aria-busy=true]") || location.reload());

async function refreshFeeds() {
  const page = new DOMParser().parseFromString(await (await fetch("/feeds")).text(), "text/html");
  one("#feeds").replaceWith(one("#feeds", page));
  if (one("[data-waiting]")) awaitFeeds();
}
let feedRefreshes = 0;
const awaitFeeds = () => feedRefreshes++ < 40 && setTimeout(refreshFeeds, 1500);
if (one("[data-waiting]")) awaitFeeds();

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

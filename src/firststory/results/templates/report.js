const box = document.querySelector("input");
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const clusters = [...document.querySelectorAll("details")].map((element) => [element, plain(element.textContent)]);
box.hidden = false;
box.addEventListener("input", () => {
  const words = plain(box.value).split(/\s+/).filter(Boolean);
  for (const [element, text] of clusters) element.hidden = !words.every((word) => text.includes(word));
  const shown = document.querySelectorAll("main > details:not([hidden])").length;
  document.querySelector("[role=status]").textContent = words.length ? `Matches: ${shown}` : "";
});

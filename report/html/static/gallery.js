// Shows the entries of a vault that the controls leave.

const folded = (text) => text.normalize("NFKC").toLowerCase();
const entries = [...document.querySelectorAll(".gallery > li")].map((card) => ({ card, text: folded(card.dataset.words) }));

function filter() {
  const words = folded(byId("words").value).split(/\s+/);
  const most = byId("tri").value === "" ? Infinity : Number(byId("tri").value);
  let shown = 0;
  for (const { card, text } of entries) {
    const isChosen = ["type", "licence"].every((key) => ["", card.dataset[key]].includes(byId(key).value));
    card.hidden = !(isChosen && Number(card.dataset.tri) <= most && words.every((word) => text.includes(word)));
    if (!card.hidden) shown += 1;
  }
  byId("count").textContent = `${digits.format(shown)} of ${digits.format(entries.length)}`;
}

document.forms[0].addEventListener("input", filter);
document.forms[0].addEventListener("submit", (event) => event.preventDefault());
follow(filter);

// The page can be read without its scripts. This one adds an event's trace, the searches and the commands' buttons.

const PATHS_AT_FIRST = 10;

/** @param {Element} section */
function traceOpenEvent(section) {
  const spots = [...section.querySelectorAll("details[open] [data-spot]")].map((step) =>
    step.getAttribute("data-spot"),
  );
  const page = section.closest(".case");
  page?.querySelector(".trace")?.setAttribute("points", spots.join(" "));
  page?.querySelector(".followed")?.setAttribute("d", spots.map((spot) => `M${spot}h.01`).join(""));
}

/**
 * Whether a text has every word that was searched for.
 * @param {string} text
 * @param {string} search
 */
const matches = (text, search) =>
  search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

for (const section of document.querySelectorAll(".paths")) {
  const [search, more] = [section.querySelector("input"), section.querySelector("button")];
  const paths = [...section.querySelectorAll("details")];
  let most = PATHS_AT_FIRST;
  const list = () => {
    const found = paths.filter((path) => matches(path.firstElementChild?.textContent ?? "", search?.value ?? ""));
    const listed = new Set(found.slice(0, most));
    for (const path of paths) path.hidden = !listed.has(path);
    if (more) Object.assign(more, { hidden: found.length <= most, textContent: `Show more (${found.length - most})` });
    return found;
  };
  list();
  traceOpenEvent(section);
  section.addEventListener("toggle", () => traceOpenEvent(section), { capture: true });
  search?.addEventListener("input", list);
  more?.addEventListener("click", () => {
    const next = most;
    most *= 5;
    list()[next]?.querySelector("summary")?.focus();
  });
}

const caseSearch = document.querySelector("#find-case");
if (caseSearch instanceof HTMLInputElement) {
  caseSearch.hidden = false;
  caseSearch.addEventListener("input", () => {
    for (const chip of document.querySelectorAll(".chip")) {
      chip.toggleAttribute("hidden", !matches(`${chip.id.slice("at:".length)} ${chip.textContent}`, caseSearch.value));
    }
  });
}

// A page on disk lies in its run folder, wherever that has been moved to.
if (location.protocol === "file:") {
  const path = decodeURIComponent(new URL(".", location.href).pathname.slice(0, -1));
  const word = /^[\w@%+=:,./-]*$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  for (const folder of document.querySelectorAll(".run-folder")) folder.textContent = word;
  for (const note of document.querySelectorAll(".folder-note")) note.remove();
}

for (const button of document.querySelectorAll(".copy")) {
  const command = button.previousElementSibling;
  if (!command) continue;
  button.removeAttribute("hidden");
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.addEventListener("click", async () => {
    // Where the browser withholds its clipboard, the selection is left for the user to copy.
    getSelection()?.selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  });
}

/** @type {{ link: HTMLElement, y: number } | undefined} */
let leftAt;
document.querySelector("#overview")?.addEventListener("click", ({ target }) => {
  const link = target instanceof Element && target.closest("a");
  if (link) leftAt = { link, y: scrollY };
});
addEventListener("hashchange", () => {
  if (!leftAt || document.querySelector(".case:target")) return;
  leftAt.link.focus({ preventScroll: true });
  scrollTo(0, leftAt.y);
  leftAt = undefined;
});

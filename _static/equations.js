// Shows the equation that a link such as "(5.7)" leads to. _ext/equations.py makes the links.
document.addEventListener("DOMContentLoaded", () => {
  "use strict";
  const links = document.querySelectorAll("a.equation-link");
  if (links.length === 0) return;

  const GAP = 8; // pixels, from the edges of the screen
  const preview = document.createElement("div");
  Object.assign(preview, { id: "equation-preview", role: "tooltip", hidden: true });
  document.body.append(preview);
  let current, leaving;

  async function show(link) {
    clearTimeout(leaving);
    if (current === link) return;
    hide();
    current = link;
    await MathJax.startup.promise;
    const formula = await MathJax.tex2chtmlPromise(link.dataset.tex);
    if (current !== link) return;
    preview.replaceChildren(formula);
    MathJax.startup.document.reset().updateDocument(); // styles for symbols new to this page
    preview.setAttribute("aria-label", `Equation ${link.textContent}: ${link.dataset.tex}`);
    link.setAttribute("aria-describedby", preview.id);
    preview.hidden = false;
    place();
  }

  function place() {
    if (preview.hidden) return;
    const screenWidth = document.documentElement.clientWidth;
    const formula = preview.firstChild;
    formula.style.fontSize = "100%";
    const excess = preview.scrollWidth - preview.clientWidth;
    if (excess > 0) formula.style.fontSize = `${100 / (1 + excess / formula.clientWidth) - 2}%`;
    const anchor = current.getBoundingClientRect();
    const { width, height } = preview.getBoundingClientRect();
    const centred = anchor.left + (anchor.width - width) / 2;
    const fitsAbove = anchor.top - height > GAP;
    preview.style.left = `${Math.max(GAP, Math.min(centred, screenWidth - width - GAP))}px`;
    preview.style.top = `${fitsAbove ? anchor.top - height - 2 : anchor.bottom + 2}px`;
  }

  function hide() {
    current?.removeAttribute("aria-describedby");
    current = undefined;
    preview.hidden = true;
  }

  // The pointer gets a moment to cross from the link to its preview.
  function hideSoon(event) {
    if (event.pointerType !== "touch") leaving = setTimeout(hide, 200);
  }

  for (const link of links) {
    let firstTap = false;
    link.addEventListener("pointerenter", (event) => event.pointerType !== "touch" && show(link));
    link.addEventListener("pointerleave", hideSoon);
    link.addEventListener("focus", () => show(link));
    link.addEventListener("blur", () => current === link && hide());
    // A finger cannot hover, so its first tap shows the preview and its second follows the link.
    link.addEventListener("pointerdown", (event) => {
      firstTap = event.pointerType === "touch" && current !== link;
    });
    link.addEventListener("click", (event) => {
      if (!firstTap) return hide();
      firstTap = false;
      event.preventDefault();
      show(link);
    });
  }
  preview.addEventListener("pointerenter", () => clearTimeout(leaving));
  preview.addEventListener("pointerleave", hideSoon);
  addEventListener("pointerdown", (event) => current?.contains(event.target) || hide());
  addEventListener("keydown", (event) => event.key === "Escape" && hide());
  addEventListener("scroll", place, { passive: true });
});

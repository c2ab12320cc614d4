// Shows a chapter as slides, from its Present button or from an address with ?present=7.
// A slide borrows the page's own elements and then puts them back, so figures stay live.
document.addEventListener("DOMContentLoaded", () => {
  "use strict";
  const article = document.querySelector("article.bd-article");
  if (!article || !/\/chapters\/\d[^/]*$/.test(location.pathname)) return;

  // Sizes of text, as fractions of a slide's height. The least is 24 pixels in 720.
  const [LARGEST, LEGIBLE, LAST_RESORT] = [1 / 17, 1 / 30, 1 / 45];
  const LABELS = { prediction: "Predict", answer: "Answer" };
  const STEPS = { ArrowRight: 1, ArrowLeft: -1, PageDown: 1, PageUp: -1 };

  const dialog = document.createElement("dialog");
  dialog.id = "present";
  dialog.setAttribute("aria-label", "Slides");
  dialog.innerHTML = `<div class="present-screen">
    <div class="present-heading"><h2></h2><span class="present-label"></span></div>
    <div class="present-slide" tabindex="0" role="group" aria-roledescription="slide">
      <div class="present-text"></div><div class="present-figure"></div>
    </div>
    <div class="present-bar">
      <select aria-label="Go to a section"></select>
      <button type="button" name="previous" aria-label="Previous slide">←</button>
      <span class="present-count" role="status"></span>
      <button type="button" name="next" aria-label="Next slide">→</button>
      <button type="button" name="enlarge" aria-keyshortcuts="F">Full screen</button>
      <button type="button" name="leave" aria-keyshortcuts="Escape">Close</button>
    </div></div>`;
  const part = (name) => dialog.querySelector(`.present-${name}`);
  const [screen, stage, textBox, figureBox] = ["screen", "slide", "text", "figure"].map(part);
  const menu = dialog.querySelector("select");
  const button = document.createElement("button");
  Object.assign(button, { type: "button", className: "present-button", textContent: "Present" });
  button.title = "Show this chapter as slides";
  document.querySelector(".article-header-buttons").prepend(button);

  let slides, usingPointer, keepOpen;
  let current = 0;
  const loans = []; // functions that undo what the slide did to the page

  function borrow(element, box) {
    const marker = document.createComment("on a slide");
    const wasOpen = element.open;
    if (element.matches("li")) {
      const list = element.parentNode;
      if (box.lastChild?.tagName !== list.tagName) {
        const lent = list.cloneNode(false);
        if (list.matches("ol")) lent.start = list.start + [...list.children].indexOf(element);
        box.append(lent);
      }
      box = box.lastChild;
    }
    element.replaceWith(marker);
    box.append(element);
    loans.push(() => {
      marker.replaceWith(element);
      if (element.matches("details")) element.open = wasOpen;
    });
  }

  function giveBack() {
    for (const undo of loans.splice(0)) undo();
    textBox.replaceChildren();
  }

  function overflows() {
    const boxes = [textBox, ...textBox.querySelectorAll("div.math, pre, .pst-scrollable-table-container")];
    const tooWide = boxes.some((box) => box.scrollWidth > box.clientWidth + 1);
    return tooWide || textBox.scrollHeight > textBox.clientHeight + 1;
  }

  // Sets the largest text that fits, between two fractions. Says whether any did.
  function shrink(largest, least) {
    const height = Math.min(screen.clientHeight, screen.clientWidth * 1.2);
    for (let size = largest * height; ; size *= 0.95) {
      textBox.style.fontSize = `${Math.max(size, least * height)}px`;
      if (!overflows()) return true;
      if (size <= least * height) return false;
    }
  }

  // A figure gives way to text that would otherwise be too small to read.
  function fit() {
    const { text, figure, kind } = slides[current];
    const beside = figure?.querySelectorAll(".live-panel").length === 1;
    figureBox.classList.toggle("lone", beside && figure.querySelector(".live-control") !== null);
    if (text.length === 0) return (stage.dataset.layout = "figure");
    if (figure) {
      stage.dataset.layout = beside ? "beside" : "above";
      if (shrink(beside && kind === "prediction" ? 1 / 21 : 1 / 26, LEGIBLE)) return;
    }
    stage.dataset.layout = "text";
    shrink(LARGEST, LAST_RESORT);
  }

  function show(index) {
    current = Math.max(0, Math.min(index, slides.length - 1));
    const slide = slides[current];
    if (!part("bar").contains(document.activeElement) || usingPointer) stage.focus();
    giveBack();
    // An equation's preview would outlive its link. A press elsewhere puts it away.
    document.dispatchEvent(new Event("pointerdown", { bubbles: true }));
    for (const element of slide.text) borrow(element, textBox);
    if (slide.figure) borrow(slide.figure, figureBox);
    for (const option of textBox.querySelectorAll(".option")) option.open = option === slide.reveal;

    const title = [slide.section, slide.subsection].filter(Boolean).join(" › ");
    screen.dataset.kind = slide.kind;
    dialog.querySelector("h2").textContent = title;
    part("label").textContent = LABELS[slide.kind] ?? "";
    part("count").textContent = `${current + 1} of ${slides.length}`;
    stage.setAttribute("aria-label", title);
    menu.value = slides.findIndex((other) => other.section === slide.section);
    fit();
    writeAddress(current + 1);
  }

  function writeAddress(number) {
    const address = new URL(location);
    if (number) address.searchParams.set("present", number);
    else address.searchParams.delete("present");
    try {
      history.replaceState(history.state, "", address);
    } catch {
      // Safari and Firefox refuse very frequent changes, as when a key is held down.
    }
  }

  async function open(index) {
    await window.MathJax?.startup?.promise;
    if (dialog.open) return;
    if (!slides) {
      slides = chooseSlides(article);
      slides.forEach(({ section }, i) => section === slides[i - 1]?.section || menu.add(new Option(section, i)));
      article.append(dialog); // where the article's styles reach it
    }
    // Outside the dialog, an equation's preview would lie behind it.
    screen.append(...document.querySelectorAll("#equation-preview"));
    dialog.showModal();
    stage.focus();
    show(index);
  }

  function close() {
    if (document.fullscreenElement) document.exitFullscreen();
    giveBack();
    document.body.append(...screen.querySelectorAll("#equation-preview"));
    dialog.close();
    writeAddress();
    button.focus({ preventScroll: true });
    const { text, figure } = slides[current];
    const place = figure ?? text[0]?.closest("details") ?? text[0];
    place?.scrollIntoView({ block: "center", behavior: "instant" });
  }

  // Where full screen is refused, the slides still fill the window.
  function toggleFullScreen() {
    keepOpen = Boolean(document.fullscreenElement);
    if (keepOpen) document.exitFullscreen();
    else screen.requestFullscreen?.().catch(() => {});
  }

  function onKey(event) {
    if (!dialog.open) return;
    event.stopPropagation(); // the theme has shortcuts of its own
    usingPointer = false;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { key, target } = event;
    // A control that has the focus keeps its keys, but for those that a clicker sends.
    if (target.matches("input, select") && !/^(Page|Escape)/.test(key)) return;
    if (key in STEPS) show(current + STEPS[key]);
    else if (key === " " && !target.matches("button, summary")) show(current + (event.shiftKey ? -1 : 1));
    else if (key === "Home") show(0);
    else if (key === "End") show(Infinity);
    else if (key === "Escape") close();
    else if (key.toLowerCase() === "f") toggleFullScreen();
    else return;
    event.preventDefault();
  }

  button.addEventListener("click", async () => {
    await open(current);
    if (!document.fullscreenElement) toggleFullScreen();
  });
  const actions = {
    previous: () => show(current - 1),
    next: () => show(current + 1),
    enlarge: toggleFullScreen,
    leave: close,
  };
  for (const control of part("bar").querySelectorAll("button")) {
    control.addEventListener("click", actions[control.name]);
  }
  menu.addEventListener("change", () => show(Number(menu.value)));
  addEventListener("keydown", onKey, true);
  dialog.addEventListener("cancel", close); // a phone's Back
  // In full screen the browser keeps Escape to itself, and this is the only sign of it.
  screen.addEventListener("fullscreenchange", () => {
    if (dialog.open && !document.fullscreenElement && !keepOpen) close();
  });

  // After the mouse has moved a control, the arrow keys go on turning the slides.
  dialog.addEventListener("pointerdown", () => (usingPointer = true));
  stage.addEventListener("change", () => usingPointer && stage.focus());
  stage.addEventListener("click", ({ target }) => usingPointer && target.closest("input, summary") && stage.focus());

  textBox.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (link?.matches(".equation-link")) event.preventDefault(); // its preview is enough
    else if (link?.hash && link.pathname === location.pathname) {
      event.preventDefault();
      close();
      location.hash = link.hash;
    }
  });
  // There is room for one reply at a time.
  textBox.addEventListener("toggle", ({ target }) => {
    for (const other of textBox.querySelectorAll(".option[open]")) {
      if (target.open && other !== target) other.open = false;
    }
    fit();
  }, true);
  new ResizeObserver(() => dialog.open && fit()).observe(screen);
  document.fonts.addEventListener("loadingdone", () => dialog.open && fit());

  const asked = new URLSearchParams(location.search).get("present");
  if (asked !== null) addEventListener("load", () => open((parseInt(asked) || 1) - 1));
});

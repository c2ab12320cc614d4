// Turns a page of the site into pages of a book, and reports what would not print whole.
window.prepareForPaper = (() => {
  "use strict";
  const SMALLEST = { output: 0.8, other: 0.6 }; // as fractions of the usual size
  const UNBROKEN_LINES = 10;
  const FOR_THE_SCREEN = ".headerlink, .copybtn, .viewcode-link, .toctree-wrapper, details.hide.above-input";
  const article = document.querySelector("article.bd-article");
  const all = (selector) => [...article.querySelectorAll(selector)];
  const words = (element) => element.textContent.replace(/\s+/g, " ").trim();
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function keepOnlyTheArticle() {
    const content = make("div", { className: "bd-content" });
    content.append(article);
    for (const child of [...document.body.children]) child.style.setProperty("display", "none", "important");
    document.body.append(content);
    for (const extra of all(FOR_THE_SCREEN)) extra.remove();
    for (const folded of all("details")) folded.open = true;
    for (const code of all(".cell_input, .cell_output")) {
      code.classList.toggle("short", code.textContent.trim().split("\n").length <= UNBROKEN_LINES);
    }
  }

  // Paper cannot fold a reply away, so the replies follow the last question.
  function setRepliesApart() {
    const options = all("details.option");
    if (options.length === 0) return;
    const replies = [make("p", { className: "rubric", textContent: "Replies" })];
    let question = 0;
    for (const option of options) {
      if (!option.previousElementSibling.matches(".option")) question += 1;
      const paragraphs = option.querySelectorAll("blockquote p");
      const letter = words(option.querySelector("summary"))[0];
      paragraphs[0]?.prepend(make("b", { textContent: `${question}${letter}. ` }));
      replies.push(...paragraphs);
      option.open = false;
    }
    options.at(-1).after(...replies);
    const directions = options[0].parentNode.querySelector(":scope > p");
    if (/^Each question/.test(words(directions))) {
      directions.textContent = "Each question has one right answer. The replies follow the last question.";
    }
  }

  function writeOutSettings(figure) {
    const settings = [...figure.querySelectorAll("input, select")].map((control) => {
      const value = control.getAttribute("aria-valuetext") ?? control.selectedOptions[0].text;
      return `${control.getAttribute("aria-label")}: ${value}`;
    });
    const line = make("p", { className: "live-settings", textContent: settings.join("; ") });
    figure.querySelector(".live-controls").replaceWith(line);
  }

  // A link within the book gets an address that the binding resolves. One to any other
  // file, such as the library's source, becomes plain text.
  function redirect(link, { site, book, paths }) {
    if (link.protocol !== "file:") return;
    const path = decodeURI(link.pathname).slice(decodeURI(new URL(site).pathname).length);
    if (paths.includes(path)) link.href = book + path + link.hash;
    else link.removeAttribute("href");
  }

  // Chromium records where an anchor falls only if its own page links to it.
  function recordAnchors() {
    const links = make("div", { hidden: true });
    const anchors = all("[id]").filter((element) => !element.closest("svg, mjx-container"));
    links.append(...anchors.map(({ id }) => make("a", { href: `#${id}` })));
    document.body.append(links);
  }

  const tooWide = (box) => box.scrollWidth > box.clientWidth + 1;

  function shrink(box, least) {
    for (let zoom = 0.97; tooWide(box) && zoom > least; zoom -= 0.03) box.style.zoom = zoom;
    return !tooWide(box);
  }

  // Returns what still does not fit. A printed table keeps its columns, but a long message wraps.
  function fitToWidth() {
    for (const output of all(".cell_output pre")) {
      if (!shrink(output, SMALLEST.output)) output.style.cssText = "white-space: pre-wrap";
    }
    const boxes = all("div.math, .pst-scrollable-table-container, .cell_output .output, pre");
    const misfits = boxes.filter((box) => !shrink(box, SMALLEST.other));
    article.classList.add("fitted");
    return misfits.length === 0 && tooWide(document.documentElement) ? [article] : misfits;
  }

  function numberPages(title, firstPage) {
    const rules = `@page { @top-left { content: "${CSS.escape(title)}"; } }
      @page :first { counter-set: page ${firstPage}; @top-left { content: none; } }`;
    document.head.append(make("style", { textContent: rules }));
  }

  function describe(heading) {
    const copy = heading.cloneNode(true);
    for (const drawn of copy.querySelectorAll("mjx-math")) drawn.remove();
    return { level: Number(heading.tagName[1]), title: words(copy), anchor: heading.parentNode.id };
  }

  return async (options) => {
    await window.MathJax?.startup?.promise;
    keepOnlyTheArticle();
    setRepliesApart();
    all(".live-figure").forEach(writeOutSettings);
    for (const link of all("a[href]")) redirect(link, options);
    recordAnchors();
    const headings = all("section > :is(h1, h2, h3)").map(describe);
    numberPages(headings[0]?.title ?? "", options.firstPage);
    article.getBoundingClientRect(); // a layout, which asks for the fonts of what was folded
    await document.fonts.ready;
    const faults = [
      ...fitToWidth().map((box) => `Too wide for the paper, so break it: ${words(box).slice(0, 60)}`),
      ...all("img").filter((img) => img.complete && !img.naturalWidth).map((img) => `No picture: ${img.alt}`),
      ...all(".math:not(:has(mjx-container)), mjx-merror").map((math) => `Not typeset: ${words(math)}`),
    ];
    return { headings, faults };
  };
})();

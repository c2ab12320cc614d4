// Switches a live figure between frames that were drawn when the site was built.
// In gplib/course/figures/, markup.py writes the markup and frames.py the frames.
(() => {
  "use strict";

  // A script, because a page opened from disk may not fetch.
  function loadScript(address) {
    return new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = address;
      script.onload = () => resolve(script.frames);
      script.onerror = reject;
      document.head.append(script);
    });
  }

  function unpack(base64) {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const gunzip = new DecompressionStream("gzip");
    return new Response(new Blob([bytes]).stream().pipeThrough(gunzip)).json();
  }

  function optionTexts(input) {
    const options = input.options ?? input.parentNode.querySelector("template").content.children;
    return Array.from(options, (option) => option.textContent);
  }

  // Turns `shown` into `wanted`, leaving alone what is the same. Most of a frame is axes
  // and text, which are slow to style again.
  function patch(shown, wanted) {
    if (shown.isEqualNode(wanted)) return;
    const outline = (node) => node.attributes && `${node.tagName} ${node.getAttributeNames()}`;
    if (!outline(shown) || outline(shown) !== outline(wanted)) return shown.replaceWith(wanted);
    for (const { name, value } of wanted.attributes) {
      if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    }
    const [before, after] = [[...shown.childNodes], [...wanted.childNodes]];
    after.forEach((child, i) => (before[i] ? patch(before[i], child) : shown.append(child)));
    for (const extra of before.slice(after.length)) extra.remove();
  }

  // One SVG file with the panels side by side.
  function combine(pictures) {
    const { width, height } = pictures[0].viewBox.baseVal;
    const whole = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    whole.setAttribute("viewBox", `0 0 ${width * pictures.length} ${height}`);
    whole.setAttribute("width", `${width * pictures.length}pt`);
    whole.setAttribute("height", `${height}pt`);
    pictures.forEach((picture, i) => {
      const copy = whole.appendChild(picture.cloneNode(true));
      for (const [name, value] of Object.entries({ x: i * width, width, height })) {
        copy.setAttribute(name, value);
      }
    });
    return new XMLSerializer().serializeToString(whole);
  }

  function download(name, svg) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  function animate(figure) {
    const inputs = [...figure.querySelectorAll("input, select")];
    const texts = inputs.map(optionTexts);
    const panels = [...figure.querySelectorAll(".live-panel")];
    const alts = panels.map((panel) => panel.querySelector("img").alt);
    const caption = figure.querySelector(".live-caption");
    const save = figure.querySelector(".live-save");
    let data, loading;

    function showValues() {
      inputs.forEach((input, i) => {
        if (input.type !== "range") return;
        input.setAttribute("aria-valuetext", texts[i][input.value]);
        input.nextElementSibling.textContent = texts[i][input.value];
      });
    }

    function showFrame() {
      const state = inputs.reduce((n, input, i) => n * texts[i].length + Number(input.value), 0);
      panels.forEach((panel, i) => {
        const parsed = document.createElement("template");
        parsed.innerHTML = data.frames[state][i].map((piece) => data.pool[piece]).join("");
        const picture = parsed.content.firstChild;
        picture.setAttribute("role", "img");
        picture.setAttribute("aria-label", alts[i]);
        patch(panel.firstChild, picture);
      });
      if (caption.textContent !== data.captions[state]) caption.textContent = data.captions[state];
    }

    function load() {
      loading ??= loadScript(figure.dataset.frames)
        .then(unpack)
        .then((frames) => {
          data = frames;
          showFrame();
          figure.dataset.status = "ready";
        })
        .catch(() => {
          loading = undefined; // the next move of a control tries again
          caption.textContent = "This figure could not load, so it shows its opening state.";
          figure.dataset.status = "failed";
        });
      return loading;
    }

    figure.addEventListener("input", () => {
      showValues();
      if (data) showFrame();
      else load();
    });
    save.addEventListener("click", async () => {
      await load();
      if (!data) return;
      const name = [figure.dataset.name, ...inputs.map((input, i) => texts[i][input.value])];
      download(`${name.join("_")}.svg`, combine(panels.map((panel) => panel.firstChild)));
    });
    for (const control of [...inputs, save]) control.disabled = false;
    showValues();

    // A still figure needs its one frame only to be saved.
    if (inputs.length === 0) return;
    const nearScreen = (entries) => entries.some((entry) => entry.isIntersecting) && load();
    new IntersectionObserver(nearScreen, { rootMargin: "600px" }).observe(figure);
  }

  document.addEventListener("DOMContentLoaded", () => {
    document.querySelectorAll(".live-figure").forEach(animate);
  });
})();

// Saves a figure as an SVG file that stands alone, with its title and its method.

/**
 * @param {string} text
 * @param {number} width
 */
function wrapped(text, width) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && textWidth(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/**
 * @param {Element} figure An `svg` element, which is copied.
 * @param {string} title
 * @param {string} caption
 */
function saveSvg(figure, title, caption) {
  const [margin, top, pitch] = [20, 48, 16];
  const [width, height] = (figure.getAttribute("viewBox") ?? "").split(" ").slice(2).map(Number);
  const lines = wrapped(caption, width);
  const size = { width: width + 2 * margin, height: top + height + (lines.length + 1) * pitch + margin };
  const page = picture(size.width, size.height, title, [
    svg("rect", { ...size, fill: "#fff" }),
    label(margin, 24, shortened(title, width * 0.7), { "font-size": 16, "font-weight": "bold" }),
    filled(/** @type {Element} */ (figure.cloneNode(true)), { x: margin, y: top, width, height }, []),
    ...lines.map((line, at) => label(margin, top + height + (at + 1) * pitch, line, { fill: "#444" })),
  ]);
  filled(page, { ...size, color: "#111" }, []);
  // XML cannot hold these two characters.
  const text = new XMLSerializer().serializeToString(page).replace(/[\ufffe\uffff]/g, "\ufffd");
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  html("a", { href, download: `${title.toLowerCase().replace(/[^a-z0-9]+/g, "-").slice(0, 60)}.svg` }).click();
}

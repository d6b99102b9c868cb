// Zoom, panning, the wipe, and copying commands. All panels of a scene show the same part of it.

/** The closest view shows this many pixels across. */
const CLOSEST_PIXELS = 8;

/**
 * A size in pixels that the page gives an element.
 * @param {HTMLElement} element
 * @param {string} name
 * @returns {number}
 */
const pixels = (element, name) => Number(element.style.getPropertyValue(`--${name}`));

/** @param {HTMLElement} viewer */
function setUp(viewer) {
  /** @type {NodeListOf<HTMLElement>} */
  const frames = viewer.querySelectorAll(".frame");
  /** @type {HTMLInputElement | null} */
  const zoomSlider = viewer.querySelector(".zoom");
  /** @type {HTMLInputElement | null} */
  const wipeSlider = viewer.querySelector(".wipe");
  /** @type {HTMLElement | null} */
  const extent = viewer.querySelector(".extent");
  const [columns, rows] = [pixels(viewer, "columns"), pixels(viewer, "rows")];
  const closest = Math.max(2, columns / CLOSEST_PIXELS);
  const first = frames[0];
  let zoom = 1;

  /** The wipe crosses the part that is in view, wherever that is. */
  function placeWipe() {
    const start = first.scrollLeft / first.scrollWidth || 0;
    viewer.style.setProperty("--wipe", `${100 * start + Number(wipeSlider?.value ?? 0) / zoom}%`);
  }

  /**
   * @param {number} factor
   * @param {number} x The middle of the view, as a share of the picture's width.
   * @param {number} y The same, of its height.
   */
  function show(factor, x, y) {
    zoom = Math.min(Math.max(factor, 1), closest);
    viewer.style.setProperty("--zoom", String(zoom));
    if (zoomSlider) zoomSlider.value = String(Math.log(zoom) / Math.log(closest));
    first.scrollTo(x * first.scrollWidth - first.clientWidth / 2, y * first.scrollHeight - first.clientHeight / 2);
    follow(first);
  }

  /** @param {HTMLElement} leader */
  function follow(leader) {
    for (const frame of frames) {
      if (frame !== leader) frame.scrollTo(leader.scrollLeft, leader.scrollTop);
    }
    placeWipe();
  }

  for (const frame of frames) {
    frame.addEventListener("scroll", () => follow(frame));
    frame.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse" && event.buttons === 1) frame.scrollBy(-event.movementX, -event.movementY);
    });
  }
  for (const [side, picture] of [[".left", ".reference"], [".right", ".result"]]) {
    viewer.querySelector(side)?.append(viewer.querySelector(picture)?.cloneNode() ?? "");
  }
  wipeSlider?.addEventListener("input", placeWipe);
  zoomSlider?.addEventListener("input", () => {
    const x = (first.scrollLeft + first.clientWidth / 2) / first.scrollWidth;
    const y = (first.scrollTop + first.clientHeight / 2) / first.scrollHeight;
    show(closest ** Number(zoomSlider.value), x, y);
  });
  viewer.querySelector("button")?.addEventListener("click", () => {
    if (!extent) return;
    const [x, y, width, height] = ["x", "y", "w", "h"].map((name) => pixels(extent, name));
    show(0.7 * Math.min(columns / width, rows / height), (x + width / 2) / columns, (y + height / 2) / rows);
  });
}

for (const viewer of document.querySelectorAll(".viewer")) {
  if (viewer instanceof HTMLElement) setUp(viewer);
}

for (const command of document.querySelectorAll(".accept code")) {
  const button = command.nextElementSibling;
  button?.addEventListener("click", async () => {
    // A page that is served over plain HTTP has no clipboard, which leaves the command selected.
    getSelection()?.selectAllChildren(command);
    if (!isSecureContext) return;
    await navigator.clipboard.writeText(command.textContent ?? "");
    button.textContent = "Copied";
  });
}

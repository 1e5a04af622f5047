// The player in a web page. compiler/web/page.html holds the elements that it uses.

import { keyName } from "./keys.js";
import { pixelsFor } from "./platform.js";
import { play } from "./player.js";

const FROM_A_FILE =
  "a browser does not let a page read the files beside it. Put this folder on a web server, or open it with `me run`";

/** @param {import("./platform.js").Contents} contents @param {any} features */
export function start(contents, features) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  const notice = /** @type {HTMLElement} */ (document.querySelector("#notice"));
  const bar = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));
  /** @type {Record<string, string>} */
  const query = {};
  new URLSearchParams(location.search).forEach((value, key) => (query[key] = value));
  /** @type {import("./platform.js").Platform} */
  const platform = {
    canvas,
    query,
    size: () => pixelsFor(canvas.clientWidth, canvas.clientHeight, devicePixelRatio),
    onNextFrame: (draw) => requestAnimationFrame(draw),
    download,
    instantiate: (bytes) => WebAssembly.instantiate(bytes),
    screenFor: (heedsNotch) => screenOf(canvas, heedsNotch),
    language: navigator.language,
    pads() {
      try {
        return navigator.getGamepads();
        // oxlint-disable-next-line no-unused-vars -- A `catch` with no name is newer than the oldest host.
      } catch (_) {
        return []; // A page that is not secure has none, and a frame may be denied them.
      }
    },
    storage: {
      place: location.pathname.replace(/index\.html$/, ""),
      read: (key) => localStorage.getItem(key),
      write: (key, text) => localStorage.setItem(key, text),
    },
    listen: (listener) => listen(canvas, listener),
    say(message) {
      if (notice.textContent !== message) notice.textContent = message;
    },
    showProgress(share) {
      if (bar.hidden !== (share === null)) bar.hidden = share === null;
      if (share !== null) bar.value = share;
    },
  };
  const magicengine = play(platform, contents, features, location.protocol === "file:" ? FROM_A_FILE : "");
  Object.assign(window, { magicengine });
}

/**
 * The page's style gives the canvas the safe area's insets as a `scroll-margin`.
 * @param {HTMLCanvasElement} canvas @param {boolean} heedsNotch If not, the browser keeps the whole page clear of it.
 */
function screenOf(canvas, heedsNotch) {
  const viewport = /** @type {HTMLMetaElement} */ (document.querySelector("meta[name=viewport]"));
  if (heedsNotch) viewport.content += ", viewport-fit=cover";
  const style = getComputedStyle(canvas);
  let isTouched = matchMedia("(pointer: coarse)").matches;
  addEventListener("pointerdown", (event) => (isTouched = event.pointerType !== "mouse"));
  return () => {
    const insets = ["left", "top", "right", "bottom"].map((side) => style.getPropertyValue(`scroll-margin-${side}`));
    const sides = [canvas.clientWidth, canvas.clientHeight].map((side) => side || 1);
    return [...sides, ...insets.map((inset) => Math.ceil(parseFloat(inset)) || 0), Number(isTouched)];
  };
}

/** @param {import("./platform.js").File} file @param {boolean} isRetry @param {(share: number) => void} progress */
function download({ path, size, script }, isRetry, progress) {
  // Unlike fetch, it reports progress and still hands over one buffer, with no copy.
  const request = new XMLHttpRequest();
  /** @type {Promise<ArrayBuffer>} */
  const bytes = new Promise((resolve, reject) => {
    request.open("GET", path);
    request.responseType = "arraybuffer";
    if (isRetry) request.setRequestHeader("Cache-Control", "no-cache"); // A cache may hold the damaged copy.
    request.onprogress = ({ loaded }) => progress(loaded / size); // A host that compresses gives no true total.
    request.onerror = () => reject(new Error(`the connection failed while loading ${path}`));
    request.onload = () => {
      if (request.status === 200) resolve(request.response);
      else reject(new Error(`the server answered ${request.status} for ${path}`));
    };
    request.send();
  });
  const whole = Promise.all([bytes, script && run(script, isRetry)]).then(([buffer]) => buffer);
  return { bytes: whole, cancel: () => request.abort() };
}

/** By its path, each script that has run or is on its way. @type {Map<string, Promise<unknown>>} */
const scripts = new Map();

/** @param {string} path @param {boolean} isRetry The last try may have stalled, or left a bad copy. */
function run(path, isRetry) {
  if (isRetry || !scripts.has(path)) {
    const element = document.createElement("script");
    const loading = new Promise((resolve, reject) => {
      element.onload = resolve;
      element.onerror = () => reject(new Error(`the connection failed while loading ${path}`));
    });
    element.src = isRetry ? `${path}?${Date.now()}` : path;
    document.head.append(element);
    scripts.set(path, loading.finally(() => element.remove()));
  }
  return scripts.get(path);
}

/** @param {HTMLCanvasElement} canvas @param {import("./platform.js").Listener} listener */
function listen(canvas, listener) {
  const isTheGames = { Control: false, Alt: false }; // If so, it starts none of the browser's shortcuts.
  addEventListener("keydown", (event) => {
    const isUsed = listener.key(keyName(event.code), true);
    if (event.key === "Control" || event.key === "Alt") isTheGames[event.key] = isUsed;
    const isShortcut = event.metaKey || (event.ctrlKey && !isTheGames.Control) || (event.altKey && !isTheGames.Alt);
    if (isUsed && !isShortcut) event.preventDefault();
  });
  addEventListener("keyup", (event) => {
    listener.key(keyName(event.code), false);
    if (event.key === "Meta") listener.releaseAll(); // macOS reports no key that was let go under it.
  });
  addEventListener("blur", listener.interrupt);
  document.addEventListener("visibilitychange", () => listener.shown(!document.hidden));

  const point = (/** @type {PointerEvent} */ event) => {
    const at = [event.clientX / canvas.clientWidth, event.clientY / canvas.clientHeight];
    listener.pointer(event.pointerId, event.buttons & 1 ? at : null);
    listener.hover(event.pointerType === "mouse" ? at : null);
  };
  document.documentElement.addEventListener("pointerleave", () => listener.hover(null));
  addEventListener("pointerdown", point);
  addEventListener("pointermove", point);
  addEventListener("pointerup", point);
  addEventListener("pointercancel", listener.interrupt); // On a phone, a swipe to another app begins so.
  canvas.addEventListener("contextmenu", (event) => event.preventDefault()); // A long press is part of many games.
}

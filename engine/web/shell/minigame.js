// The player in a mini game, which has its host's API in place of a document and of fetch.

import { keyName } from "./keys.js";
import { pixelsFor } from "./platform.js";
import { play } from "./player.js";

/**
 * @param {MiniGameApi} api @param {(path: string) => Promise<any>} instantiate
 * @param {import("./platform.js").Contents} contents @param {any} features
 */
export function startOn(api, instantiate, contents, features) {
  const info = api.getWindowInfo ? api.getWindowInfo() : api.getSystemInfoSync();
  const view = { windowWidth: info.windowWidth, windowHeight: info.windowHeight };
  if (api.onWindowResize) api.onWindowResize((size) => Object.assign(view, size));
  let [said, title] = ["", ""];
  /** @type {import("./platform.js").Platform} */
  const platform = {
    canvas: api.createCanvas(), // The first is the one on the screen.
    query: api.getLaunchOptionsSync().query,
    size: () => pixelsFor(view.windowWidth, view.windowHeight, info.pixelRatio),
    // A frame comes with no time. WeChat's getPerformance() counts microseconds, where Date counts milliseconds.
    onNextFrame: (draw) => requestAnimationFrame(() => draw(Date.now())),
    download: ({ path }, _, progress) => ({
      bytes: arrival(api, path, progress).then(() => read(api, path)),
      cancel() {},
    }),
    instantiate,
    screenFor: (heedsNotch) => screenOf(api, view, heedsNotch),
    language: (api.getAppBaseInfo ? api.getAppBaseInfo() : api.getSystemInfoSync()).language || "zh-CN",
    pads: () => [],
    storage: {
      place: "save",
      read: (key) => api.getStorageSync(key),
      write: (key, text) => api.setStorageSync(key, text),
    },
    listen: (listener) => listen(api, view, listener),
    say(message) {
      if (message && !said.startsWith(message.split(":")[0])) api.showModal({ content: message, showCancel: false });
      said = message; // A dialog cannot be reworded, so a new cause of the same trouble opens no other.
    },
    showProgress(share) {
      const next = share === null ? "" : `${Math.floor(100 * share)}%`;
      if (next === title) return;
      title = next;
      if (title) api.showLoading({ title });
      else api.hideLoading({});
    },
  };
  GameGlobal.magicengine = play(platform, contents, features);
}

/** @param {MiniGameApi} api @param {WxSize} view @param {boolean} heedsNotch */
function screenOf(api, view, heedsNotch) {
  const { platform } = api.getDeviceInfo ? api.getDeviceInfo() : api.getSystemInfoSync();
  const isTouched = platform !== "windows" && platform !== "mac";
  const measured = () => {
    const insets = heedsNotch ? insetsOf(api, view) : [0, 0, 0, 0];
    return [Math.round(view.windowWidth), Math.round(view.windowHeight), ...insets, Number(isTouched)];
  };
  let screen = measured(); // Asking the host is too slow for every step.
  if (api.onWindowResize) api.onWindowResize(() => (screen = measured()));
  return () => screen;
}

/** What a notch and the host's own menu take from each side. @param {MiniGameApi} api @param {WxSize} view */
function insetsOf(api, { windowWidth: width, windowHeight: height }) {
  const { safeArea } = api.getWindowInfo ? api.getWindowInfo() : api.getSystemInfoSync();
  let { left, top, right, bottom } = safeArea || { left: 0, top: 0, right: width, bottom: height };
  // Some phones give the upright area while they lie on a side, and do not say which side.
  if (width > height && bottom > right) [left, top, right, bottom] = [top, 0, width - top, height];
  const menu = (api.getMenuButtonBoundingClientRect || api.getMenuButtonLayout || (() => null)).call(api);
  const insets = [left, Math.max(top, (menu && menu.bottom) || 0), width - right, height - bottom];
  return insets.map((inset) => Math.max(0, Math.ceil(inset)));
}

/**
 * A pack in `parts/NAME/` is in the subpackage NAME.
 * @param {MiniGameApi} api @param {string} path @param {(share: number) => void} progress
 */
function arrival(api, path, progress) {
  const [, name] = path.split("/");
  if (!name) return Promise.resolve();
  return new Promise((success, reject) => {
    const task = api.loadSubpackage({ name, success, fail: failing(reject, path), complete() {} });
    task.onProgressUpdate((each) => progress(each.totalBytesWritten / each.totalBytesExpectedToWrite));
  });
}

/** @param {MiniGameApi} api @param {string} filePath @returns {Promise<ArrayBuffer>} */
function read(api, filePath) {
  return new Promise((resolve, reject) => {
    const fail = failing(reject, filePath);
    api.getFileSystemManager().readFile({ filePath, success: ({ data }) => resolve(data), fail });
  });
}

/** @param {(error: Error) => void} reject @param {string} path */
function failing(reject, path) {
  return (/** @type {WxFailure} */ { errMsg }) => reject(new Error(`${path} did not load (${errMsg})`));
}

/** @param {MiniGameApi} api @param {WxSize} view @param {import("./platform.js").Listener} listener */
function listen(api, view, listener) {
  const touching = (/** @type {boolean} */ isDown) => (/** @type {WxTouchEvent} */ event) => {
    for (const { identifier, clientX, clientY } of event.changedTouches) {
      listener.pointer(identifier, isDown ? [clientX / view.windowWidth, clientY / view.windowHeight] : null);
    }
  };
  api.onTouchStart(touching(true));
  api.onTouchMove(touching(true));
  api.onTouchEnd(touching(false));
  api.onTouchCancel(listener.interrupt);
  api.onShow(() => listener.shown(true));
  api.onHide(() => listener.shown(false));
  // Only a host on a computer has a keyboard.
  if (api.onKeyDown) api.onKeyDown(({ code }) => listener.key(keyName(code), true));
  if (api.onKeyUp) api.onKeyUp(({ code }) => listener.key(keyName(code), false));
}

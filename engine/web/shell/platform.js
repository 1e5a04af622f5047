// What the player asks of its host. browser.js and minigame.js each give it, and nothing else touches the host.

/**
 * @typedef {object} Platform
 * @property {any} canvas
 * @property {Record<string, string>} query What the game was opened with.
 * @property {() => number[]} size The pixels that the canvas should have, across and down.
 * @property {(draw: (now: number) => void) => void} onNextFrame `now` is in milliseconds, from any start.
 * @property {(file: File, isRetry: boolean, progress: (share: number) => void) => Download} download
 * @property {(module: any) => Promise<any>} instantiate WebAssembly: its bytes in a page, and its path in a mini game.
 * @property {(heedsNotch: boolean) => () => number[]} screenFor Gives what measures the screen: its width and height in
 * points, what a notch takes from its left, top, right and bottom, and 1 if it is touched.
 * @property {string} language
 * @property {() => (Gamepad | null)[]} pads
 * @property {Storage} storage
 * @property {(listener: Listener) => void} listen
 * @property {(message: string) => void} say Shows text over the picture. An empty one takes it away.
 * @property {(share: number | null) => void} showProgress Of a download, from 0 to 1. Null takes it away.
 */

/**
 * Either function may throw.
 * @typedef {object} Storage
 * @property {string} place Tells this game from others that share the storage.
 * @property {(key: string) => string | null} read
 * @property {(key: string, text: string) => void} write
 */

/** A part's pack, and on the web, the script of its scenes' behaviour. */
/** @typedef {{ path: string, size: number, script?: string }} File */
/** @typedef {{ bytes: Promise<ArrayBuffer>, cancel: () => void }} Download */

/**
 * @typedef {object} Listener
 * @property {(name: string, isDown: boolean) => boolean} key Whether the game uses that key.
 * @property {(id: number, at: number[] | null) => void} pointer In 0..1 from the top left, or null if it is up.
 * @property {(at: number[] | null) => void} hover Where a mouse is, or null if it has left.
 * @property {() => void} releaseAll No release will be heard for whatever is down.
 * @property {() => void} interrupt The host has taken the keyboard or the touches from the game.
 * @property {(isShown: boolean) => void} shown
 */

/**
 * As much of the manifest as the player needs. The compiler writes it into the script, so the two always agree.
 * @typedef {object} Contents
 * @property {string} entry
 * @property {[string, { packs: string[], links: string[] }][]} scenes
 * @property {[string, File][]} packs
 */

/** A third pixel to the point costs a phone over twice the shading, and can hardly be seen. */
const DENSEST = 2;

/** @param {number} width @param {number} height In points. @param {number} ratio */
export function pixelsFor(width, height, ratio) {
  return [width, height].map((points) => Math.max(1, Math.round(points * Math.min(ratio || 1, DENSEST))));
}

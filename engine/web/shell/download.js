// One part of a package on its way, tried until it arrives whole or is no longer wanted.

import { readPack } from "../pack.js";

const STALL_MS = 10000;
const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 8000;

export class Part {
  /**
   * @param {import("./platform.js").Platform} platform @param {any} features @param {import("./platform.js").File} file
   * @param {() => void} changed Called when it arrives or fails. @param {() => void} progressed
   */
  constructor(platform, features, { path, size, script }, changed, progressed) {
    this.platform = platform;
    this.images = features.images;
    this.physics = features.system_physics;
    this.path = path;
    this.script = script;
    this.changed = changed;
    this.progressed = progressed;
    /** @type {Map<string, import("../pack.js").Stored> | null} */
    this.entries = null;
    this.size = size;
    /** The most bytes that any attempt has brought, so that progress never goes back. */
    this.received = 0;
    this.failures = 0;
    this.lastFailure = "";
    /** Ends the attempt, or the wait for the next. */
    this.stop = () => {};
    this.attempt();
  }

  attempt() {
    let isOver = false;
    /** @type {any} */
    let watchdog;
    const watch = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => fail(new Error(`${this.path} has stopped arriving`)), STALL_MS);
    };
    const progress = (/** @type {number} */ share) => {
      if (isOver) return;
      watch();
      this.received = Math.max(this.received, Math.min(share || 0, 1) * this.size);
      this.progressed();
    };
    const end = () => {
      isOver = true;
      clearTimeout(watchdog);
    };
    const fail = (/** @type {Error} */ error) => {
      if (isOver) return;
      this.stop();
      this.retry(error);
    };
    const accept = async (/** @type {ArrayBuffer} */ buffer) => {
      if (isOver) return;
      clearTimeout(watchdog); // However long decoding takes, nothing has stalled.
      const entries = readPack(buffer, this.path);
      if (this.images) await this.images.decodeImages(entries.values());
      if (this.physics) await this.physics.compile(entries, this.platform);
      if (isOver) return;
      this.entries = entries;
      this.received = this.size;
      end();
      this.changed();
    };
    const download = this.platform.download(this, this.failures > 0, progress);
    this.stop = () => {
      if (!isOver) download.cancel();
      end();
    };
    watch();
    download.bytes.then(accept).catch(fail);
  }

  /** Decoded images are large, and the garbage collector does not know it. */
  close() {
    this.stop();
    for (const { images } of this.entries ? this.entries.values() : []) images.forEach((image) => image.close());
  }

  /** @param {Error} error */
  retry(error) {
    const timer = setTimeout(() => this.attempt(), Math.min(FIRST_DELAY_MS * 2 ** this.failures, LONGEST_DELAY_MS));
    this.stop = () => clearTimeout(timer);
    this.failures += 1;
    this.lastFailure = error.message;
    this.changed();
  }
}

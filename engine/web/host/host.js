// All that a game is given from outside. It mirrors engine/runtime/host.py.

import { HOVER, LANGUAGE, languageWords, SCREEN } from "../logic/ports.js";
import { valuesOf } from "../logic/saved.js";
import { Playback, Recording } from "../logic/script.js";
import { ONE } from "../logic/vm.js";
import { readPads } from "./gamepads.js";

/** @typedef {import("../logic/session.js").Session} Session */

const FINGERS = 4;
/** Finer steps would only record a thumb's tremor, and no stick comes back to the very middle. */
const [STICK_STEPS, AT_REST] = [128, 0.04];

const placeOf = (/** @type {number[]} */ at) => at.map((each) => Math.round(Math.min(Math.max(each, 0), 1) * ONE));

/** In a game that a test steps, a script stands in for the devices, the save and the services. */
export class Host {
  /**
   * @param {import("../shell/platform.js").Platform} platform @param {import("../shell/controls.js").Controls} controls
   * @param {any} features
   */
  constructor(platform, controls, { system_saves: saves, system_services: services, system_interface: ui }) {
    this.platform = platform;
    this.controls = controls;
    this.screen = platform.screenFor(Boolean(ui));
    const isManual = "manual" in platform.query;
    this.playback = isManual ? new Playback([]) : null;
    this.language = platform.query.language || (!isManual && platform.language) || "en";
    /** @type {import("../systems/saves.js").Saves | null} */
    this.saves = saves && !isManual ? new saves.Saves(platform.storage) : null;
    /** @type {import("./services.js").Services | null} */
    this.services = services && !isManual ? new services.Services(services.connect) : null;
    /** @type {Recording | null} */
    this.recording = null;
    /** @type {number[] | null} */
    this.hover = null;
    this.pad = readPads([]);
    /** The screen as the game last heard of it, or null once a script has named one. @type {string | null} */
    this.told = "";
    /** @type {import("../logic/saved.js").OpenSave} */
    this.openSave = (form) => {
      const { playback, recording } = this;
      const words = playback ? playback.openSave(form) : this.saves ? this.saves.open(form) : new Map();
      if (recording) recording.addSave(valuesOf(words, form));
      return words;
    };
  }

  /** What a new session knows before its first step. */
  start() {
    const start = new Map([
      [SCREEN, this.screen()],
      [LANGUAGE, languageWords(this.language)],
    ]);
    if (this.told !== null) this.told = String(start.get(SCREEN));
    if (this.playback) for (const [port, words] of this.playback.start) start.set(port, words);
    if ("record" in this.platform.query) this.recording = new Recording(start);
    return start;
  }

  /** Whether it says how a session starts. @param {import("../logic/script.js").Line[]} script */
  play(script) {
    const playback = (this.playback = new Playback(script, this.playback ? this.playback.owed : undefined));
    if (script.some((line) => line.screen)) this.told = null;
    return playback.start.size + playback.save.size > 0;
  }

  /** Once a frame, since a gamepad sends no events. */
  poll() {
    const [before, pad] = [this.pad, readPads(this.platform.pads())];
    for (const name of before.held) if (!pad.held.has(name)) this.controls.set(name, null);
    for (const name of pad.held) if (!before.held.has(name)) this.controls.set(name, []);
    this.pad = pad;
  }

  /** @param {Session} session */
  next(session) {
    const given = this.playback ? this.playback.next(session) : this.sensed(session);
    const screen = this.screen();
    if (this.told !== null && this.told !== String(screen)) this.told = String(given.set(SCREEN, screen).get(SCREEN));
    if (this.recording) this.recording.add(session.steps, given);
    return given;
  }

  /** @param {Session} session */
  sensed(session) {
    const { controls } = this;
    /** @type {Map<string, number[]>} */
    const given = new Map([...controls.next(session.inputs)].map((id) => [id, []]));
    for (const [finger, at] of controls.down) {
      if (typeof finger === "number" && finger < FINGERS) given.set(`pointer ${finger}`, placeOf(at));
    }
    if (this.hover && HOVER in session.inputs) given.set(HOVER, placeOf(this.hover));
    for (const [side, tilt] of this.pad.sticks) {
      const words = tilt.map((each) => (Math.round(each * STICK_STEPS) * ONE) / STICK_STEPS);
      if (Math.hypot(...tilt) > AT_REST) given.set(`${side} stick`, words);
    }
    if (this.services) this.services.deliver(session, given);
    return given;
  }

  /** After each step. @param {Session} session */
  follow(session) {
    if (this.saves) this.saves.keep(session.saved);
    if (this.services) for (const request of session.requests) this.services.ask(request);
  }

  /** The game may never run again. */
  leave() {
    if (this.saves) this.saves.flush();
  }
}

// The services that WeChat and Douyin give alike.

/** @typedef {import("./services.js").Provider} Provider */
/** @typedef {{ adUnitId: string, advert: WxAdvert, settle: (isRewarded: boolean) => void }} Advert */

/** The shortest buzz that asks for the long one, which lasts 400 ms. The short one lasts 15 or 30. */
const LONG_BUZZ = 100;

/** A call that takes `success` and `fail`, as a promise. @param {(outcome: WxOutcome<any>) => void} call */
export function outcomeOf(call) {
  return new Promise((success, fail) => call({ success, fail }));
}

/**
 * @param {MiniGameApi} api @param {string} unitKey
 * @param {{ advert?: object, buzz?: object }} options What only this host takes, for an advert and for a short buzz.
 */
export function shared(api, unitKey, options) {
  /** Douyin allows one advert, so that of another unit must be gone first. @type {Advert | null} */
  let current = null;
  const advertOf = async (/** @type {string} */ adUnitId) => {
    if (current && current.adUnitId === adUnitId) return current;
    const old = current;
    current = null;
    if (old) await old.advert.destroy();
    /** @type {Advert} */
    const made = { adUnitId, advert: api.createRewardedVideoAd({ adUnitId, ...options.advert }), settle: Boolean };
    made.advert.onClose((result) => made.settle(Boolean(result && result.isEnded)));
    made.advert.onError(() => {}); // `show` and `load` reject too, but the host logs an error that nothing hears.
    return (current = made);
  };
  return /** @type {Record<string, Provider>} */ ({
    async sign_in({ settings: { url } }) {
      const { code } = await outcomeOf((outcome) => api.login(outcome));
      if (!code || !url) return Boolean(code); // Douyin gives none for a player who is not signed in to the app.
      const reply = await outcomeOf((outcome) => api.request({ url, method: "POST", data: { code }, ...outcome }));
      return reply.statusCode === 200 && (Number.isInteger(reply.data) ? reply.data : true);
    },
    async advert({ settings: { [unitKey]: unit } }) {
      if (!unit) return false;
      const made = await advertOf(unit);
      const closed = new Promise((resolve) => (made.settle = resolve));
      const show = () => made.advert.show();
      await show().catch(() => made.advert.load().then(show)); // The host's own early load had failed.
      return closed;
    },
    vibrate({ value }) {
      return outcomeOf((outcome) => {
        if (value >= LONG_BUZZ) api.vibrateLong(outcome);
        else api.vibrateShort({ ...options.buzz, ...outcome });
      }).then(() => true);
    },
  });
}

// The services that WeChat and Douyin give alike.

/** @typedef {import("./services.js").Provider} Provider */
/** @typedef {{ advert: WxAdvert, settle: (isRewarded: boolean) => void }} Advert */

/** The shortest buzz that asks for the long one, which lasts 400 ms. The short one lasts 15. */
const LONG_BUZZ = 100;

/** A call that takes `success` and `fail`, as a promise. @param {(outcome: WxOutcome<any>) => void} call */
export function outcomeOf(call) {
  return new Promise((success, fail) => call({ success, fail }));
}

/** @param {MiniGameApi} api @param {string} unitKey @param {object} options Of an advert. */
export function shared(api, unitKey, options) {
  /** @type {Map<string, Advert>} */
  const adverts = new Map();
  const advertOf = (/** @type {string} */ adUnitId) => {
    /** @type {Advert} */
    const made = { advert: api.createRewardedVideoAd({ adUnitId, ...options }), settle: Boolean };
    made.advert.onClose((result) => made.settle(Boolean(result && result.isEnded)));
    made.advert.onError(() => {}); // `show` and `load` reject too, but the host logs an error that nothing hears.
    adverts.set(adUnitId, made);
    return made;
  };
  return /** @type {Record<string, Provider>} */ ({
    async sign_in({ settings: { url } }) {
      const { code } = await outcomeOf((outcome) => api.login(outcome));
      if (!url) return true;
      const reply = await outcomeOf((outcome) => api.request({ url, method: "POST", data: { code }, ...outcome }));
      return reply.statusCode === 200 && (Number.isInteger(reply.data) ? reply.data : true);
    },
    advert({ settings: { [unitKey]: unit } }) {
      if (!unit) return false;
      const made = adverts.get(unit) || advertOf(unit);
      return new Promise((resolve, reject) => {
        made.settle = resolve;
        const show = () => made.advert.show();
        show()
          .catch(() => made.advert.load().then(show)) // The host's own early load had failed.
          .catch(reject);
      });
    },
    vibrate({ value }) {
      return outcomeOf((outcome) => {
        if (value >= LONG_BUZZ) api.vibrateLong(outcome);
        else api.vibrateShort({ type: "medium", ...outcome });
      }).then(() => true);
    },
  });
}

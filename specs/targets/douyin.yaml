kind: target
version: 1
description: A Douyin mini game on a low-end phone.
extends: tier0
platform: wechat  # Packaged as a mini game, with subpackages.
package: {main: 4MB, unsplit: 20MB, subpackage: 20MB, total: 20MB}
source:
  - url: https://developer.open-douyin.com/docs/resource/zh-CN/mini-game/develop/guide/basic-function/subpackages/introduction
    checked: 2026-12-25
    note: >-
      Package sizes, seen only in an excerpt. Games with virtual payment get 30M in total and per subpackage. MB is
      taken as 2^20 bytes. A game with no subpackages may put all 20MB in its main package.
  - checked: 2026-12-25
    note: >-
      The tier, the texture formats and the likeness to WeChat's packaging are our assumption, unconfirmed by
      Douyin.

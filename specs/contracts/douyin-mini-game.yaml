kind: contract
version: 1
description: What a Douyin mini game may upload.
targets: [douyin]
total: {size: 20MB}
unchecked:
  - In a game with subpackages, the main package may hold 4 MB.
  - Code and engine files count towards the 20 MB, but only the files given are measured.
  - The open data context may hold 4 MB (unconfirmed).
  - Memory use, for which we found no confirmed limit.
source:
  - url: https://developer.open-douyin.com/docs/resource/zh-CN/mini-game/develop/guide/basic-function/subpackages/introduction
    checked: 2026-12-25
    note: >-
      Package sizes, seen only in an excerpt. Games with virtual payment get 30M in total and per subpackage. MB is
      taken as 2^20 bytes.

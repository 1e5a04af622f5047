version: 1
tags: [cloth, 帆]
licence: CC-BY-4.0
source: A test
author: Its makers
unit: cm
properties: {faces: +z}

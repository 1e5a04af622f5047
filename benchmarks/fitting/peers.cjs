// The peers of bench_fit.py, through their libraries, in one process that lasts for a whole search.
// Usage: node peers.cjs FOLDER_WITH_NODE_MODULES. Each line of input is a request, and is answered when it is done.
const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");

const peer = require("node:module").createRequire(path.join(process.argv[2], "index.js"));
const { ImageUtils, Logger, NodeIO } = peer("@gltf-transform/core");
const { ALL_EXTENSIONS } = peer("@gltf-transform/extensions");
const { compressTexture, dedup, prune, simplify } = peer("@gltf-transform/functions");
const { MeshoptSimplifier } = peer("meshoptimizer");
const { pack } = peer("gltfpack");
const sharp = peer("sharp");

const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).setLogger(new Logger(Logger.Verbosity.ERROR));

const tools = {
  // It writes .gltf, since a GLB would embed a shared image in each model, to be counted again each time.
  async resize(input, output, { scale = 1, limit = Infinity }) {
    const document = await io.read(input);
    await document.transform(dedup(), prune({ keepLeaves: true }));
    const { dir, name } = path.parse(output);
    for (const [index, texture] of document.getRoot().listTextures().entries()) {
      const suffix = ImageUtils.mimeTypeToExtension(texture.getMimeType());
      if (!texture.getURI()) texture.setURI(`${name}-${index}.${suffix}`);
      const resize = texture.getSize().map((side) => Math.max(1, Math.floor(Math.min(side * scale, limit))));
      await compressTexture(texture, { encoder: sharp, resize });
    }
    await io.write(path.join(dir, `${name}.gltf`), document);
  },

  async "glTF-Transform"(input, output, { ratio = 0, error = 1 }) {
    const document = await io.read(input);
    await document.transform(simplify({ simplifier: MeshoptSimplifier, ratio, error }));
    await io.write(output, document);
  },

  // Like us, it keeps names and keys, and adds no extension.
  async gltfpack(input, output, { ratio = 0, error = 1, flags }) {
    const options = `-noq -tr -kn -km -ke -af 0 -si ${ratio} -se ${error} ${flags}`.trim().split(" ");
    await pack(["-i", input, "-o", output, ...options], { read: fs.readFileSync, write: fs.writeFileSync });
  },
};

async function main() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { tool, files, setting } = JSON.parse(line);
    await Promise.all(files.map(([input, output]) => tools[tool](input, output, setting)));
    console.log("done");
  }
}

main();

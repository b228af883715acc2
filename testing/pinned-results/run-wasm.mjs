// Runs this crate's WebAssembly build: node run-wasm.mjs FILE.wasm
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]), {
  host: {
    /** @type {(start: number, length: number) => void} */
    print(start, length) {
      console.log(new TextDecoder().decode(new Uint8Array(memory.buffer, start, length)));
    },
  },
});
const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
const main = /** @type {() => number} */ (instance.exports.main);
process.exitCode = main();

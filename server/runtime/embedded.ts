/** SQL that is true on the embedded database, which is PostgreSQL compiled to WebAssembly. */
export const IS_EMBEDDED = `(version() ~* 'wasm|emscripten')`;

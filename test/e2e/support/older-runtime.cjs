// Playwright reaches Electron's main process through an API of Node 20.16. Where the tests run on an older runtime
// than the one that ships, that runtime loads this file, which STANDIN_POLYFILL names.
process.getBuiltinModule ??= require

// Only `require` can load a bundled library late and yet at once. Most runs never meet a compressed file.
exports.loadZstd = () => require('fzstd');

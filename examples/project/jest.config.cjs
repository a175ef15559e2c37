module.exports = {
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": "$1" },
  transform: { "\\.ts$": ["ts-jest", { tsconfig: { module: "CommonJS", target: "ES2022", isolatedModules: true } }] },
};

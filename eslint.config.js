import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script" },
    rules: {
      // The scripts share one scope, in which the type checker finds every name.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "prefer-const": "error",
      eqeqeq: "error",
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
];

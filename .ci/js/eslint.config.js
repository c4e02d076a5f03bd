import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script" },
    rules: {
      // The panel's files share one scope, which only the type checker sees whole.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"].map((property) => ({
          property,
          message: "Text from a tool call has to stay text.",
        })),
      ],
    },
  },
  { files: ["**/desktop.js", "**/npm/*.mjs", "**/harness/plugin/**/*.{js,mjs}"], languageOptions: { sourceType: "module" } },
];

import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    {
        languageOptions: {globals: globals.browser},
        rules: {
            "curly": "error",
            "eqeqeq": "error",
            "max-len": ["error", 120],
            "no-eval": "error",
            "no-implied-eval": "error",
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": "error",
            "semi": "error",
            // A guest's text must stay text.
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map(property => ({property})),
            ],
        },
    },
];

// Words that agree with a number. referee/wording/messages.py reads the same sentences in the same way.

const COUNTED = /\{(\w+):([^{}]+)\}/g;

/**
 * The sentence with the form that each count asks for, and only plain blanks.
 * @param {string} sentence such as "{cards:one=# card|other=# cards}"
 * @param {string} language
 * @param {Record<string, unknown>} values
 * @returns {string}
 */
export function inflected(sentence, language, values) {
  return sentence.replace(COUNTED, (_, blank, written) => {
    const known = forms(written);
    // A browser with older rules may name a category that the language no longer has.
    const form = known[new Intl.PluralRules(language).select(Number(values[blank]))] ?? known.other;
    return form.replaceAll("#", `{${blank}}`);
  });
}

/**
 * The forms of a counted blank, by their CLDR categories.
 * @param {string} written
 * @returns {Record<string, string>}
 */
const forms = (written) => Object.fromEntries(written.split("|").map((form) => form.split(/=(.*)/, 2)));

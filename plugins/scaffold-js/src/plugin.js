// A skill-guardian plugin. The sample rule finds unfinished text; put your own in its place.
// wit/plugin.wit describes every field. Its names are in camelCase here, and an option may be left out.

// What operators may put under `settings` in rules.toml.
const settings = { markers: ["TODO", "FIXME"] };

export const checker = {
  describe: () => ({
    name: "{{name}}",
    version: "0.1.0",
    summary: { en: "Our own checks." },
    scope: "skill",
    readsFiles: false,
    givesVerdicts: false,
    rules: [
      {
        id: "unfinished",
        severity: "warning",
        summary: { en: "The instructions hold a marker such as TODO." },
        consequence: { en: "The agent follows instructions that their author had not finished." },
        help: { en: "Finish the text, and remove the marker." },
      },
    ],
  }),

  // Throw a string to refuse the settings. A thrown Error counts as a crash.
  configure(json) {
    const { markers = settings.markers, ...others } = JSON.parse(json);
    const [unknown] = Object.keys(others);
    if (unknown !== undefined) {
      throw `there is no setting \`${unknown}\``;
    }
    if (!Array.isArray(markers) || !markers.every((marker) => typeof marker === "string" && marker)) {
      throw "`markers` must be a list of words";
    }
    settings.markers = markers;
  },

  checkSkill(skill) {
    const findings = [];
    for (const [index, text] of skill.source.split("\n").entries()) {
      const line = index + 1;
      const marker = settings.markers.find((marker) => text.includes(marker));
      if (marker && line >= skill.bodyLine) {
        const message = { en: `The text is marked ${marker}.`, zh: `文中留有 ${marker} 标记。` };
        findings.push({ rule: "unfinished", message, line });
      }
    }
    return { findings };
  },

  // Called in place of checkSkill when the scope is "library". It returns [position, report] pairs.
  checkLibrary: (skills) => [],
};

# Both run serially, since some rules compare the skills with each other.
- id: skill-guardian
  name: skill-guardian
  description: Check agents' skills. Builds skill-guardian from source on first use.
  entry: skill-guardian check
  language: rust
  files: (?i)(^|/)skill\.md$
  require_serial: true

- id: skill-guardian-system
  name: skill-guardian
  description: Check agents' skills with the skill-guardian on PATH.
  entry: skill-guardian check
  language: system
  files: (?i)(^|/)skill\.md$
  require_serial: true

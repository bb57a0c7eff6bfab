# Every word that the participant's page shows. A task's `text` replaces any of them.
# Keep each {name}: the page puts a value in its place.
language: en
direction: ltr
continue: Continue

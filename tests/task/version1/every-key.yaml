# A task as the first version of the format had it. Never edit this file.
version: 1
title: Every key
instructions: Look closely.
consent: I agree to take part.
text: {continue: Weiter}
response: probabilities
options: [friend, foe]
cues: {nose: [round, cone], tail: [flexed, raised]}
base_rates: [70, 30]
chances: chances.csv
media: dot.svg
option_media: dot.svg
strategies: [ttb, "cue:nose"]
verdict: {mastery: 95, floor: 0.75, risk: 0.5%}
order: fixed
phases:
  training: {trials: 20, feedback: grade, feedback_every: 2, estimate_chances: 10, aid: after}
  test: {trials: 10, pick: informative, stop_early: yes, time_limit: 1.5 min, instructions: Go on.}
  afterwards:
    questions:
      age: {text: "Your age?", kind: number, required: no}
      used: {text: "Which cues?", choices: [nose, tail], several: true}
      notes: Anything else?
conditions:
  pace:
    slow:
    fast:
      instructions: Be quick.
      media: none
      random_chances: {seed: 1965, concentration: 1.7}
      phases: {test: {exposure: 250 ms, mask: 1 s, time_limit: none}}

# Every word that the participant's page shows. A task's `text` replaces any of them.
# The page puts a value in place of each {name}.
language: en
direction: ltr
percent: "{number}%"
continue: Continue
back: Back
close: Close
retry: Try again
submit: Submit
undo: Undo
blank: Please fill this in.

# Joining and returning
join: Join the class
join_now: Join
class_code: Class code
name: Your name
recruit_id: Your id at the recruiting site
returning: I have joined before
come_back: Return to your place
new_here: I am new here
personal_code: Personal code
your_code: Your personal code
code_help: Write this code down. With it and “{name}”, you can carry on later, on any device.
id_taken: You have started this study already. Carry on in the browser you began in, or type your personal code.
welcome_back: Welcome back, {name}
not_you: Not you? Sign out
consent: Before you begin
agree: I agree
decline: I do not agree
declined: You have chosen not to take part
declined_help: Nothing about you has been stored. You can close this page.
no_place: If you have not taken part yet, please return your submission at the recruiting site.
return_submission: Please return your submission at the recruiting site.
preview: Preview

# Leaving
leave: Leave
sign_out: Sign out
signed_out: You are signed out
signed_out_help: To carry on, on any device, use your name and your personal code.
unsent_warning: Your last response has not reached the server. If you sign out now, you will be asked for it again.
withdraw: Withdraw
withdraw_link: Withdraw from the study
withdraw_help: This deletes all your responses and ends your part in the study. It cannot be undone.
withdraw_now: Delete my responses
stay: Stay in the study
withdrawing: Your responses are not deleted yet
withdrawing_help: >-
  Waiting for the server. Keep this page open until it says that you have withdrawn.
  If you must close it, open it again when you are online, and it will finish.
not_withdrawn: Your responses were not deleted
not_withdrawn_help: You had been signed out here. Come back with your personal code, and withdraw again.
deleted: Your place in this class has been removed
deleted_help: Your name and responses have been deleted. If you did not expect this, ask your instructor.
withdrawn: You have withdrawn
withdrawn_help: Your responses have been deleted. You can close this page.

# Between phases
instructions: Instructions
start: Start
break: That part is done. Take a break if you like.
practice: More practice
practice_added: Your instructor has added some trials for you.
trials: "Trials to go in this part: {count}."
exposure: Each shows once, for {seconds} s. Respond when it has gone.
time_limit: You have {seconds} s for each response.
keys: Click an option, or press the key shown on it. Enter goes on.
zoom_keys: Plus and minus zoom the picture, as does the mouse's wheel.
respond_twice: You respond twice to each, first alone and then with the aid's advice.
confidence_asked: After each response, say how sure you are.
sound_on: Turn your sound on.
opens_later: "{phase} opens on"
wait_help: You can close this page and come back then. If you leave it open, it will go on by itself.
progress: "{done} of {planned} done"

# A trial
trial: Trial {number}
choose: Your choice
choose_again: You chose {option}. Keep it, or choose another.
probabilities: How likely is each?
total: In percent. The others adjust to keep the total at 100.
in_percent: "{name}, in percent"
advice: "Aid: {percent}"
advised: Advised
seen_once: These cues have been shown. Respond from memory.
shown_once: These cues were shown once only.
first_step: "Step 1 of 2: your own judgment. The aid's advice comes next."
second_step: "Step 2 of 2: your final response"
advises: "The aid advises: {option}."
no_advice: The aid has no single favourite.
estimate_again: Your first estimate is saved. Change it or keep it, and submit again.
first_choice: Your first choice
confidence: How sure are you?
change: Change response
not_a_share: Type a number from 0 to 100.
case_picture: The picture to judge
case_video: The video to judge
case_audio: The sound to judge
zoom_help: Picture. Plus and minus zoom, the arrow keys move it, and Home shows all of it.
zoom_in: Zoom in
zoom_out: Zoom out
zoom_fit: Fit

# Feedback. A likeliest_ line follows probabilities; a short_ one stands in a list of trials.
next: Next
right: You made the right choice.
wrong: That was not the right choice.
best: That was the best choice.
acceptable: That was acceptable, but not the best choice.
poor: That was a poor choice.
missed: Time ran out.
tie: A tie, settled by lot
answer: "The answer: {option}."
you_said: "You said: {response}."
explanation_media: Illustration of the explanation
likeliest_right: You favoured the right one.
likeliest_wrong: You did not favour the right one.
short_right: Right.
short_wrong: Wrong.
short_best: Best.
short_acceptable: Acceptable.
short_poor: Poor.
held: Your last {count} trials, oldest first
held_help: Choose a number to see its cues again.
look_back: Show the cues of trial {number}
held_trial: Trial
held_response: You said
held_result: Result

# Chances and questions
chances: Your estimates of the chances
chances_help: >-
  Of 100 cases with the answer at the start of a row, how many show each level of the cue?
  Each row stays at 100. Enter goes to the next field, and you can paste from a spreadsheet.
given: Answer
chance: "{cue}: percent {level}, when the answer is {option}"
changed: Changed
seen: "{count} seen"
use_counts: Fill in from the counts
use_all_counts: Fill in every cue from the counts
optional: (optional)
several: Tick all that apply.
required: Choose an answer.
not_a_number: Type a number, such as 42 or 7.5.
unclear_number: Type either {whole} or {decimal}, whichever you mean.
too_long: This has {count} characters. Please shorten it to {most}.

# The person's own progress
review: Progress
your_progress: Your progress
no_progress: There is nothing to show just now.
by_answer: How often you were right, for each answer
by_answer_in_practice: How often you were right in practice, for each answer
missed_cases: Cases that you missed ({count})
missed_once_closed: Once your instructor has closed the class, open this page again to see what you missed in the tests.
missed_later: After your next response, you can look again here at the cases that you missed.
show_more: Show more

# The closing summary
finished: You have finished
saved: Thank you. All your responses are saved.
released: Your instructor says that you can stop here. All your responses are saved.
complete: Complete the study
score: "{correct} of {trials} right"
in_all: "In all: {score}."
unscored: "Not counted, because they had no right answer: {count} more."
by_block: How often you were right
block: "{phase}, {first}–{last}"
block_of_one: "{phase}, {first}"
in_part: "Part {number}: {stretch}"
by_category: How you used the feedback
effective_exploitation: Chose the right answer
effective_exploration: Tried something new, to find the answer
ineffective_exploitation: Missed what you had got right before
ineffective_exploration: Repeated a mistake

# When something is amiss. An error_ line stands for the server's error of that name.
waiting: Waiting for the server…
loading: Loading…
unsent: Waiting for the server. Your response is kept, and will be sent by itself.
other_tab: This is now open in another tab
other_tab_help: Only one tab can be used at a time. Nothing has been lost.
continue_here: Continue here
not_taken: That response was not taken
closed_help: Your earlier responses are saved. If your instructor opens the class again, you can carry on.
failed: The page cannot go on
error_no_class: No class has that code.
error_closed: This class is closed.
error_full: This class is full. Only those who have joined can return.
error_name_taken: That name is taken. If it is yours, choose “I have joined before”; if not, add to it.
error_unfilled_id: The link did not bring your id with it. Please type it here.
error_wrong_code: That name and personal code do not match. Your instructor can give you a new code.
error_no_run: You were signed out here, perhaps because you signed in elsewhere.
error_conflict: Your run has moved on elsewhere. You will carry on from there.
error_slow_down: There have been too many tries. Wait a few minutes, or ask your instructor.
error_media: This browser cannot show a picture or video of the task. Try another, or tell your instructor.
# No longer shown. It stays so that a task that translates it still loads.
error_changed: This run cannot be continued.

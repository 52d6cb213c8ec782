# Each promise and headline figure of the README and the docs, with what shows it. tools/claims.py checks them.
#
#   says       each page, and its words there. Lines may break anywhere. A {slot} stands for a number, and is named
#              after the figure that the benchmark must give; a % after it makes that a percentage.
#   tests      FILE::FUNCTION, in any folder under tests/. Every case of each must run and pass.
#   benchmark  one of those below.
#   within     how far a figure may be from the page's number, beyond its rounding. The default is 0%.
#   bounds     what a figure must meet, whatever the page says.
#
# The benchmarks take these variables. A part in [brackets] is left out without its variable.
#
#   CLONES        a folder with a clone of each labelled repository, at OWNER+NAME. A benchmark names any that it lacks.
#   CTXLINT       the executable from `npm install @yawlabs/ctxlint@0.14.1`
#   DRIFTLINT     the executable of @alifurkangokce/driftlint 0.9.0
#   BASIC_MEMORY  the executable from `pip install basic-memory==0.24.1`, in an environment of its own
#
# Seconds are those of two AMD EPYC cores. On another machine, the claims that state them may fail for that alone.

benchmarks:
  references: bench_references.py $CLONES [--ctxlint $CTXLINT]
  fixes: bench_fixes.py $CLONES [--ctxlint $CTXLINT] [--driftlint $DRIFTLINT]
  agent: bench_agent.py
  questions: bench_questions.py $CLONES --round 5
  verify: bench_verify.py
  verify-real: bench_verify_real.py tools/data/fixes.jsonl $CLONES --sample 20
  extraction: bench_extraction.py
  replay: bench_replay.py $CLONES
  night: bench_night.py
  recall: bench_recall.py $CLONES
  search: bench_search.py
  search-peer: bench_search.py --sizes --peer $BASIC_MEMORY
  hook: bench_hook.py
  hook-load: bench_hook.py --load
  hook-stop: bench_hook.py --stop --sizes 100x4 300x4
  remember: bench_remember.py
  barrier: bench_barrier.py --clones $CLONES
  capture: bench_capture.py $CLONES
  audit: bench_audit.py accuracy $CLONES
  audit-untouched: bench_audit.py untouched $CLONES
  audit-speed: bench_audit.py speed
  tidy: bench_tidy.py $CLONES --embed none
  tune: bench_tune.py $CLONES
  server: bench_server.py
  workers: bench_workers.py
  ui: bench_ui.py

claims:
  # The README, and the promises of docs/design.md

  the-sample-is-real:
    says:
      README.md:
        - Start the server, then run `scripts/seed.js`
        - that example, checked and repaired in a temporary folder
    tests:
      - test_docs::test_examples_run
      - test_tools::test_the_demo_merges_two_repairs_and_holds_one

  finds-the-usual-stores:
    says:
      README.md: Claude Code's auto memory, Cursor rules and the like
    tests:
      - test_discovery::test_every_usual_place_is_found_from_a_subfolder
      - test_discovery::test_auto_memory_is_shared_by_worktrees

  reading-changes-nothing:
    says:
      README.md: it edits nothing
      docs/design.md: Reading commands change no file in a store or a repository.
    tests:
      - test_bad_input::test_reading_commands_change_no_byte
      - test_verify::test_verify_changes_no_byte_and_an_unchanged_run_records_nothing
      - test_audit::test_each_kind_of_problem_is_found_and_no_byte_changes

  no-key-and-no-daemon:
    says:
      README.md: It needs no key and no set-up.
      docs/design.md: Code settles most drift, and a model sees only the rest.
    tests:
      - test_api::test_each_stage_in_turn
      - test_judge::test_what_code_has_settled_is_not_sent
      - test_embedders::test_offline_both_commands_work_by_keyword_and_say_so

  checks-names-and-values:
    says:
      README.md: paths, symbols, flags, variables, tasks, versions, constants and ports
    tests:
      - test_paths::test_a_path_is_found_however_it_is_written
      - test_names::test_a_name_left_only_in_a_comment_or_a_doc_is_missing
      - test_names::test_a_removed_flag_is_missing
      - test_names::test_a_removed_environment_variable_is_missing
      - test_tasks::test_a_renamed_task_is_missing
      - test_values::test_a_stated_value_differs_once_the_evidence_changes

  a-finding-shows-its-proof:
    says:
      README.md: what went stale, and which commit did it
      docs/design.md: |
        **A finding shows its proof**, and what was not checked is counted.
    tests:
      - test_verify::test_the_report_gives_drift_then_moves_then_what_was_not_checked
      - test_verify::test_the_json_holds_the_promised_fields
      - test_verify::test_a_report_that_checked_nothing_says_so_and_a_bad_file_stops_nothing
      - test_verify::test_a_shallow_clone_says_what_it_cannot_prove
      - test_bad_input::test_no_memories

  nothing-is-lost:
    says:
      README.md: |
        `review undo ID` takes one back
      docs/design.md: Either can be undone. Only `purge` destroys anything.
    tests:
      - test_many_nights::test_nothing_is_lost_and_nights_settle
      - test_review::test_undo_keeps_later_edits_and_parks
      - test_writing::test_each_write_can_be_undone_and_redone
      - test_tidy::test_proposals_land_and_are_undone_in_any_order
      - test_history::test_deleted_memories_are_reported_and_can_be_restored

  the-hook-never-blocks:
    says:
      docs/design.md: The hook never blocks a prompt.
      docs/agents.md: The hook always exits 0.
    tests:
      - test_hook::test_bad_input_is_silent_until_doctor
      - test_hook::test_a_bad_flag_is_silent_until_doctor
      - test_hook::test_a_corrupt_graph_leaves_the_first_guess_and_doctor_has_the_cure
      - test_hook::test_it_answers_while_an_ingest_holds_the_graph
      - test_hook::test_it_leaves_when_its_input_never_ends
      - test_hook::test_memories_are_delivered_when_git_does_not_answer_in_time
      - test_remote_hook::test_a_server_that_hangs_is_waited_for_once_and_one_that_is_gone_not_at_all

  memory-text-is-data:
    says:
      docs/design.md: It is never run, followed out of its scope, or taken as an instruction to a judge.
    tests:
      - test_hook::test_a_description_stays_data
      - test_judge::test_no_secret_ignored_file_or_outside_file_is_sent
      - test_judge::test_a_bad_verdict_without_a_true_quote_is_unsure
      - test_discovery::test_a_tracked_link_out_of_the_repository_is_not_followed
      - test_forges::test_users_text_stays_text
      - test_ci::test_markdown_keeps_users_text_as_text

  scripts-and-python:
    says:
      README.md: Scripts can use `--json`, or `stilltrue.open()` in Python.
    tests:
      - test_verify::test_the_json_holds_the_promised_fields
      - test_api::test_each_stage_in_turn
      - test_api::test_failures_have_one_type

  # Privacy and spending

  nothing-leaves-by-default:
    says:
      README.md: By default no memory or code [leaves your machine]
      docs/privacy.md: It uses the network only to download the embedder
    tests:
      - test_docs::test_by_default_only_the_embedders_download_could_use_the_network
      - test_init::test_unattended_init_downloads_nothing
      - test_remote_hook::test_without_the_setting_no_network_code_is_loaded

  secrets-are-not-sent:
    says:
      docs/privacy.md: Text is sent without the [secrets](#secrets) that stilltrue recognises
      docs/verify.md: A call never holds an ignored file, a `.env` or key file, or anything outside the scope
    tests:
      - test_judge::test_no_secret_ignored_file_or_outside_file_is_sent
      - test_embedders::test_an_endpoint_gets_no_secret_no_identity_and_no_other_providers_key
      - test_dream::test_identity_and_secrets_stay_home_and_outside_text_is_trusted_no_more
      - test_remote_hook::test_the_servers_text_is_data_and_the_prompts_secrets_stay_here

  identity-stays-home:
    says:
      docs/privacy.md: An identity memory goes to no embeddings endpoint, and to no chat model off loopback
    tests:
      - test_judge::test_an_identity_memory_goes_to_no_hosted_model_unasked
      - test_embedders::test_an_endpoint_gets_no_secret_no_identity_and_no_other_providers_key
      - test_dream::test_identity_and_secrets_stay_home_and_outside_text_is_trusted_no_more

  keys-go-to-their-owner:
    says:
      docs/privacy.md: variables go only to the server that its `*_BASE_URL` names
      docs/repairs.md: The token goes only to `forge_url`
    tests:
      - test_chat::test_a_vendors_key_goes_to_no_other_server
      - test_chat::test_a_gateways_key_does_not_go_to_the_vendor
      - test_embedders::test_a_gateways_key_does_not_go_to_openai_for_embeddings
      - test_embedders::test_an_endpoint_gets_no_secret_no_identity_and_no_other_providers_key
      - test_forges::test_git_takes_the_token_to_one_url_whatever_its_configuration_says
      - test_forges::test_an_origin_elsewhere_is_sent_nothing
      - test_team::test_the_forges_token_goes_to_the_forge_alone

  a-clone-is-not-trusted:
    says:
      docs/reference.md: may set only `ignore`, `include`, `exclude`, and `stores` and `scopes` that stay inside the repository
    tests:
      - test_settings::test_a_tracked_file_is_not_trusted
      - test_forges::test_a_tracked_file_cannot_turn_them_on
      - test_hook::test_the_hook_counts_no_strike_and_reads_no_dotenv

  state-is-private:
    says:
      docs/privacy.md: Only you can open it
    tests:
      - test_ledger::test_it_is_private
      - test_sqlite::test_the_graph_is_private_and_holds_no_secret
      - test_tokens::test_the_file_is_private_and_holds_no_secret

  spending-is-capped:
    says:
      docs/verify.md:
        - Calls are capped at 100 a day and tokens at 300,000, across all stores
        - After three failures in a row, a run makes no more.
    tests:
      - test_chat::test_the_daily_cap_holds_across_runs
      - test_chat::test_a_failing_model_is_left_alone_after_three_calls
      - test_chat::test_anything_else_is_no_answer_and_is_not_retried
      - test_judge::test_three_hundred_suspects_stay_under_the_cap
      - test_workers::test_the_daily_cap_holds_across_machines

  questions-keep-secrets:
    says:
      docs/verify.md: Questions hold no secret, ignored file or other audience's text.
    tests:
      - test_questions::test_no_secret_is_shown
      - test_questions::test_no_ignored_file_or_other_note_is_evidence
      - test_questions::test_another_audiences_text_is_not_shown_even_through_the_index
      - test_server::test_questions_and_answers_over_mcp_go_by_the_tokens_rights

  answers-are-checked:
    says:
      docs/verify.md:
        - It is refused if the sentence or its evidence has changed, or if `--quote` is not in the file `--in`.
        - Such an answer counts no strike, overrules no finding, and never leads to an unattended merge.
    tests:
      - test_answers::test_an_answer_to_what_has_changed_since_is_refused
      - test_answers::test_a_quote_must_be_in_the_present_evidence
      - test_answers::test_new_text_is_checked
      - test_answers::test_no_answer_overrules_a_finding
      - test_answers::test_an_agents_answer_neither_flags_nor_merges

  a-judge-earns-trust:
    says:
      docs/verify.md: A model that fails is advisory
    tests:
      - test_judge::test_a_judge_that_always_says_the_same_is_advisory
      - test_model_drafts::test_a_model_that_is_not_trusted_neither_drafts_nor_approves
      - test_conflicts::test_only_a_calibrated_judge_is_heard_and_only_once

  purge-leaves-nothing:
    says:
      docs/writing.md: This is the one true deletion
    tests:
      - test_purge::test_a_memory_goes_from_everywhere_and_the_rest_still_works
      - test_purge::test_it_asks_first
      - test_purge::test_a_purge_that_was_killed_is_finished_by_the_next
      - test_postgres::test_a_purge_leaves_no_row

  # Checking and repairing

  secrets-are-not-kept:
    says:
      docs/privacy.md: Recognised secrets are redacted from output
    tests:
      - test_no_leaks::test_no_planted_secret_is_said_or_kept
      - test_chat::test_no_secret_is_shown_to_a_model

  guides-are-checked:
    says:
      docs/verify.md:
        - Guides are checked and repaired, but never recalled
        - a finding there needs a change made after its words were written
    tests:
      - test_guides::test_every_place_that_a_host_loads_is_checked
      - test_guides::test_guides_are_not_recalled_listed_or_written_to_even_after_a_night
      - test_advice::test_in_our_own_skill_only_what_was_true_when_written_can_be_a_finding

  more-kinds-by-history:
    says:
      README.md: also routes, defaults, libraries and counts
      docs/verify.md: they held as written and a commit ended that
    tests:
      - test_drift::test_what_went_stale_is_found_once
      - test_drift::test_a_near_miss_is_left_alone
      - test_kinds::test_the_cached_check_sees_each_kind_break_and_mend

  fix-makes-notes-true:
    says:
      README.md: |
        `--undo` takes it back
      docs/repairs.md:
        - Every mention in every store is repaired, spelled as the old one was.
        - written only if the line then verifies
        - In doubt it leaves the line.
        - It never cuts prose.
    tests:
      - test_fix::test_every_mention_in_every_store_is_repaired_and_nothing_is_committed
      - test_fix::test_words_that_would_not_verify_are_not_written
      - test_fix::test_a_secret_is_never_copied
      - test_fix::test_prune_removes_only_what_is_about_nothing_else
      - test_fix::test_undo_takes_the_last_run_out_of_every_store_and_keeps_later_edits
      - test_new_words::test_the_new_words_are_spelled_as_the_old_ones_were
      - test_new_words::test_a_line_is_left_when_the_evidence_does_not_settle_it

  instruction-files-get-no-notes:
    says:
      docs/repairs.md: rules and guides get no notes.
    tests:
      - test_fix::test_an_instruction_file_gets_real_edits_and_no_note

  fix-is-where-people-work:
    says:
      docs/verify.md:
        - The pre-commit hook runs `stilltrue verify --staged`
        - repairs the working files for you to stage
        - SARIF results carry their fixes
      docs/writing.md: a correction that only resolves a finding
    tests:
      - test_ci::test_the_checking_hook_looks_at_what_is_being_committed
      - test_ci::test_the_fixing_hook_repairs_what_the_commit_breaks
      - test_ci::test_sarif_carries_the_fixes_and_markdown_the_diff_and_the_command
      - test_mcp::test_correct_accepts_an_edit_that_resolves_a_finding_wherever_it_stands
      - test_mcp::test_a_finding_is_no_licence_to_change_more

  green-means-checked:
    says:
      docs/verify.md: A run also exits with 1 if it could not read a memory
    tests:
      - test_incomplete_checks::test_a_clone_without_the_history_to_judge_does_not_pass
      - test_incomplete_checks::test_a_memory_that_cannot_be_read_fails_the_run_until_it_is_ignored

  audience-fails-closed:
    says:
      docs/recall.md: If the audience is unclear, the memory is withheld from every caller
    tests:
      - test_audience::test_an_audience_that_cannot_be_told_is_met_by_nobody

  the-default-branch-is-not-guessed:
    says:
      docs/repairs.md: In doubt, nothing is proposed or merged
    tests:
      - test_default_branch::test_in_doubt_nothing_is_edited_until_the_branch_is_named

  undo-keeps-later-words:
    says:
      docs/writing.md: An undo keeps words that were added later, or is refused.
    tests:
      - test_no_loss::test_a_new_memory_that_was_added_to_is_not_undone

  anchors-do-not-drift:
    says:
      docs/design.md: Anchors are per reference, not per file.
    tests:
      - test_anchors::test_editing_the_rest_of_a_memory_does_not_advance_an_anchor
      - test_anchors::test_an_anchor_that_a_squash_lost_is_found_by_content

  two-runs-on-the-default-branch:
    says:
      docs/design.md: |
        **Flags and proposals read the default branch**, and need two runs.
    tests:
      - test_verify::test_two_runs_flag_and_only_the_finding_going_clears
      - test_verify::test_a_feature_branch_or_uncommitted_work_warns_and_no_more
      - test_git_safety::test_a_move_on_a_feature_branch_causes_no_repair

  dismissals-last:
    says:
      README.md: |
        `stilltrue dismiss` silences one.
    tests:
      - test_verify::test_a_dismissal_clears_the_flag_and_lasts_until_its_sentence_changes
      - test_backup::test_rejections_dismissals_and_anchors_survive_a_rebuild

  only-this-changes-drift:
    says:
      docs/verify.md: reports only what broke since your work left `REV`
    tests:
      - test_ci::test_only_what_this_change_broke_is_reported_and_nothing_is_struck
      - test_ci::test_a_change_that_breaks_nothing_passes_despite_older_drift
      - test_ci::test_the_actions_script
      - test_ci::test_the_pre_commit_entry_stops_the_commit_that_breaks_a_memory

  only-the-corrected-words-change:
    says:
      docs/repairs.md: The file's mode and every other byte stay.
    tests:
      - test_garden::test_every_other_byte_stays
      - test_fix::test_every_other_byte_is_kept
      - test_files::test_a_splice_changes_only_what_it_is_told_to
      - test_git_safety::test_autocrlf_and_the_files_mode_are_kept

  unfinished-work-is-left-alone:
    says:
      docs/repairs.md:
        - It leaves your files and index alone.
        - no git hook runs
        - Once you commit to the branch it is yours
    tests:
      - test_git_safety::test_unfinished_work_in_other_files_is_left_alone
      - test_git_safety::test_a_dirty_memory_holds_even_with_autostash
      - test_git_safety::test_no_hook_runs_and_no_setting_of_git_gets_in_the_way
      - test_git_safety::test_a_branch_that_a_person_edited_is_theirs
      - test_history::test_a_write_during_review_wins

  risky-edits-wait:
    says:
      docs/repairs.md:
        - These edits always wait for a person
        - Anything but a clear yes holds it.
    tests:
      - test_guard::test_no_edit_to_an_identity_memory_passes
      - test_guard::test_no_edit_to_a_line_with_the_owners_name_passes
      - test_guard::test_a_big_edit_is_over_two_fifths_or_over_twenty_lines
      - test_guard::test_an_index_frontmatter_and_a_deletion_wait
      - test_guard::test_a_model_may_not_change_a_value_or_a_rule
      - test_model_drafts::test_no_clear_answer_holds_until_there_is_one
      - test_review::test_who_may_merge

  rejection-sticks:
    says:
      docs/repairs.md: they get no proposal for 30 days
    tests:
      - test_review::test_a_rejection_parks_the_memory_for_thirty_days
      - test_review::test_putting_the_old_words_back_starts_no_edit_war
      - test_garden::test_new_and_open_proposals_are_capped

  crashes-lose-nothing:
    says:
      docs/repairs.md: If the merge fails, the files go back.
    tests:
      - test_crashes::test_ingest_killed
      - test_crashes::test_garden_killed
      - test_crashes::test_review_killed
      - test_crashes::test_review_on_a_disk_that_fills_up
      - test_writing::test_a_kill_at_any_write_leaves_all_of_it_or_none

  deleted-memories-come-back:
    says:
      docs/history.md:
        - |
          `night` reports memories that others deleted or emptied without a commit
        - |
          `recover` adds and never replaces
    tests:
      - test_history::test_deleted_memories_are_reported_and_can_be_restored
      - test_history::test_a_store_that_vanishes_whole_gives_the_alarm
      - test_backup::test_a_backup_brings_back_a_lost_state_folder_and_keeps_what_is_newer
      - test_backup::test_a_damaged_ledger_is_named_kept_and_saved

  one-pull-request-a-proposal:
    says:
      docs/repairs.md: opens a pull request for each proposal
    tests:
      - test_gitea::test_one_is_opened_with_its_proof_and_a_squash_merge_is_noticed
      - test_gitea::test_a_teammates_is_recognised_open_and_closed_until_the_memory_is_unparked
      - test_gitea::test_merging_goes_through_the_forge_and_respects_protection

  the-crontab-is-kept:
    says:
      docs/repairs.md: Only what is marked `added by stilltrue schedule` is ever changed or removed.
    tests:
      - test_schedule::test_every_other_byte_of_the_crontab_stays
      - test_schedule::test_a_crontab_that_cannot_be_read_is_not_written
      - test_schedule::test_a_failed_install_is_taken_back_and_a_strangers_unit_is_left

  # Agents and recall

  an-agent-may-always-stop:
    says:
      docs/agents.md: It edits nothing. The agent may always stop the second time, on any failure
    tests:
      - test_stop::test_an_agent_hears_what_it_broke_runs_fix_and_may_stop
      - test_stop::test_the_second_stop_passes_though_the_host_has_no_guard_and_more_is_broken
      - test_stop::test_any_failure_lets_the_agent_stop_and_is_logged

  only-its-own-work-counts:
    says:
      docs/agents.md: Earlier uncommitted work does not count, nor what a pull, merge, rebase or switch brought.
    tests:
      - test_baseline::test_earlier_work_does_not_count_even_in_the_same_file
      - test_baseline::test_a_pull_brings_nothing_that_counts_and_hides_no_commit_of_the_session
      - test_baseline::test_a_switch_of_branch_brings_nothing_that_counts

  a-baseline-holds-no-secret:
    says:
      docs/agents.md: It leaves out ignored files and files of secrets
    tests:
      - test_baseline::test_the_repository_is_left_as_it_is_and_nothing_ignored_or_secret_is_copied

  changed-code-marks-a-memory:
    says:
      docs/agents.md: is marked `worth re-reading` until its question is answered, also in `recall` and MCP
    tests:
      - test_open_questions::test_a_prompt_marks_the_memory_until_its_question_is_answered
      - test_open_questions::test_every_way_to_recall_has_the_mark_and_no_warning

  the-agent-is-warned:
    says:
      README.md: warn your agent at recall
      docs/agents.md: The re-check gives the findings that `verify` would give.
    tests:
      - test_hook::test_a_warning_comes_first_with_what_is_there_now_and_its_commit
      - test_hook::test_each_host_is_answered_in_its_own_shape
      - test_recheck::test_it_agrees_with_verify_through_an_edit_and_its_commit
      - test_docs::test_the_hook_says_what_its_page_shows

  the-hook-is-brief:
    says:
      docs/agents.md:
        - The output stays under 8,000 characters, warnings first. Bodies are never included.
        - It is silent when nothing fits
    tests:
      - test_hook::test_the_worst_output_is_short_enough_with_warnings_first
      - test_hook::test_a_prompt_brings_the_path_and_description_and_no_body
      - test_hook::test_nothing_is_said_when_nothing_fits

  uninstall-restores-settings:
    says:
      docs/start.md: |
        `uninstall` puts back the exact bytes if the file has not changed since
    tests:
      - test_init::test_init_wires_every_host_keeps_the_rest_and_is_undone_to_the_byte
      - test_init::test_uninstall_keeps_what_the_user_changed_since
      - test_init::test_a_file_that_cannot_be_understood_is_left_alone_and_stops_no_other

  mcp-reaches-only-memories:
    says:
      docs/agents.md: No other file can be reached
    tests:
      - test_mcp::test_only_memories_can_be_read_and_not_the_hidden
      - test_mcp::test_an_agent_writes_with_an_assistants_trust

  recall-is-fresh:
    says:
      docs/recall.md:
        - every search first reads the files that changed
        - A search never waits for an ingest.
    tests:
      - test_recall::test_names_and_scripts_are_searchable_with_no_earlier_ingest
      - test_ingest::test_an_edit_that_keeps_size_and_time_is_seen
      - test_sqlite::test_recall_answers_while_another_process_writes

  the-past-can-be-asked:
    says:
      docs/recall.md: what was true then, by all we know now
    tests:
      - test_time_and_audience::test_a_home_city_now_and_before

  audiences-never-meet:
    says:
      docs/recall.md: An audience keeps memories out of each other's answers.
    tests:
      - test_time_and_audience::test_two_users_with_nearly_the_same_memory_each_get_their_own
      - test_writing::test_two_users_with_near_identical_memories_never_meet
      - test_merging::test_audiences_are_never_mixed
      - test_log::test_what_is_for_another_audience_is_left_out

  tuning-promotes-no-luck:
    says:
      docs/recall.md: The result is promoted only if all of these hold
    tests:
      - test_tune::test_it_refuses_a_profile_that_fits_only_its_search_cases
      - test_tune::test_a_win_that_could_be_luck_is_refused_and_each_try_raises_the_bar
      - test_tune::test_a_winner_that_breaks_a_contract_is_refused
      - test_tune::test_it_is_rolled_back_when_it_does_worse_and_stays_out

  # Writing and upkeep

  trust-cannot-be-raised:
    says:
      docs/writing.md: A caller can lower its trust and cannot raise it.
    tests:
      - test_screening::test_trust_is_the_least_of_door_source_and_request
      - test_writing::test_less_trust_overrides_nothing
      - test_capture::test_the_door_caps_trust_and_opens_no_file

  writers-queue:
    says:
      docs/writing.md: Writers queue, and one that is killed leaves all of its edit or none.
    tests:
      - test_writing::test_sixteen_processes_lose_nothing_and_repeat_nothing
      - test_writing::test_a_kill_at_any_write_leaves_all_of_it_or_none

  capture-only-proposes:
    says:
      docs/writing.md: Each candidate must quote its source
    tests:
      - test_capture::test_a_transcript_becomes_proposals_that_keep_their_source
      - test_capture::test_an_extractor_of_ones_own_must_quote
      - test_capture::test_nothing_is_added_twice
      - test_capture::test_a_poisoned_document

  tidy-only-proposes:
    says:
      docs/upkeep.md:
        - It and `dream` only [propose](repairs.md#proposals).
        - Nothing is reworded
    tests:
      - test_tidy::test_nothing_merges_without_approval_and_a_second_run_adds_nothing
      - test_dream::test_an_insight_waits_for_a_person_and_cites_its_sources
      - test_merging::test_no_word_of_either_is_ever_lost

  # A team

  tenants-are-kept-apart:
    says:
      docs/server.md: same 404 as one that does not exist
    tests:
      - test_server_access::test_no_route_is_missing_from_the_walk
      - test_server_access::test_without_a_live_token_there_is_only_health
      - test_server_access::test_another_tenant_cannot_tell_that_any_of_it_exists
      - test_server_access::test_what_is_withheld_is_shown_by_no_route
      - test_server::test_a_crowd_of_two_tenants_on_postgres_is_never_mixed_up

  both-graphs-rank-alike:
    says:
      docs/design.md: so they rank alike.
    tests:
      - test_postgres::test_both_back_ends_give_the_same_results_and_receipts

  a-repository-runs-nothing:
    says:
      docs/server.md: Nothing in it is run.
    tests:
      - test_mirror::test_a_repository_runs_nothing_and_reaches_nothing_outside

  a-night-outlives-its-worker:
    says:
      docs/server.md: another starts that night afresh
    tests:
      - test_workers::test_every_store_gets_one_night_though_a_worker_is_killed_and_postgres_crashes
      - test_workers::test_a_night_that_loses_its_lease_at_the_last_moment_leaves_nothing

  # The inspector, and installing

  the-inspector-needs-nothing-else:
    says:
      docs/repairs.md:
        - needs no extra, and loads nothing from another host
    tests:
      - test_install::test_the_wheel_holds_every_file_of_the_package
      - test_inspector::test_the_command_runs_without_extras_and_its_token_reaches_no_log
      - test_inspector_page::test_on_loopback_it_wants_the_token_and_each_view_of_an_empty_store_says_so
      - test_inspector_page::test_markup_stays_text_in_every_view_on_a_dark_phone

  looking-changes-no-memory:
    says:
      docs/repairs.md: Looking changes no memory and makes no vector.
    tests:
      - test_inspector::test_looking_changes_no_file_and_makes_no_vector

  the-inspector-shows-proof:
    says:
      docs/repairs.md:
        - a chart of drift and repairs
        - marks its references in place, beside their proof
        - shows the words that found each result, as of any date
    tests:
      - test_inspector::test_the_chart_follows_drift_repairs_and_deletions
      - test_inspector::test_a_memory_is_marked_in_place_and_no_piece_gives_a_secret_away
      - test_inspector_page::test_from_health_to_a_memory_its_proof_and_its_correction
      - test_inspector_page::test_search_has_receipts_and_a_date
      - test_memory_page::test_search_shows_its_passage_folds_weak_matches_and_offers_another_audience

  the-inspector-repairs-what-it-showed:
    says:
      docs/repairs.md:
        - Apply it alone, or with all that have its cause.
        - If a file or the edit has changed since it was shown, nothing is written.
    tests:
      - test_memory_page::test_a_finding_is_repaired_alone_or_with_its_cause_and_only_as_it_was_shown
      - test_inspector_edits::test_an_edit_other_than_the_one_shown_is_refused
      - test_inspector_edits::test_one_cause_is_repaired_in_every_store_and_guide_and_undone_as_one

  the-inspector-takes-answers:
    says:
      docs/repairs.md:
        - Answering takes no typed quote.
    tests:
      - test_questions_page::test_a_person_answers_each_way_without_typing_a_quote

  a-search-gives-its-reasons:
    says:
      docs/recall.md:
        - A result's `match` quotes the line with most of the query.
        - or git's date if that is earlier
        - MCP and the server never do
    tests:
      - test_matches::test_a_result_quotes_the_line_that_has_the_querys_words
      - test_matches::test_a_result_that_has_little_of_the_query_is_weak
      - test_matches::test_in_a_fresh_clone_git_says_when_a_memory_was_written
      - test_matches::test_only_the_owner_hears_that_another_audiences_memory_matches
      - test_matches::test_on_a_server_a_query_that_matches_anothers_memory_is_answered_like_any_other

  the-inspector-decides-by-keyboard:
    says:
      docs/repairs.md:
        - "`?` lists the keys."
        - "`u` undoes this tab's last action"
        - A correction replaces only the words that you changed, so others' edits stay.
    tests:
      - test_inspector_page::test_one_key_approves_and_a_held_key_does_not
      - test_inspector_page::test_the_whole_queue_from_the_keyboard
      - test_inspector::test_a_correction_is_the_users_and_keeps_what_others_wrote_meanwhile
      - test_inspector_edits::test_two_edits_in_one_save_leave_whatever_lies_between_them

  undo-puts-it-back:
    says:
      docs/repairs.md:
        - Undoing a rejection or an undo puts the proposal back, with its dismissed findings, and then only a person merges it.
        - Undoing a decision here puts the item back in the queue, and parks nothing.
      docs/upkeep.md: reverts the edit in every store
    tests:
      - test_reopen::test_an_undone_dismissal_is_found_again_and_waits_for_a_person
      - test_reopen::test_an_approval_can_be_reconsidered_again_and_again
      - test_undo::test_either_half_undoes_and_redoes_the_whole
      - test_team_page::test_the_forge_follows_each_decision_and_its_undo

  it-works-behind-a-proxy:
    says:
      docs/server.md: put it behind a TLS proxy, at any path.
    tests:
      - test_team_page::test_behind_a_tls_proxy_the_page_the_hook_and_mcp_all_work

  the-inspector-is-yours-alone:
    says:
      docs/repairs.md:
        - It needs a token even on loopback.
        - so it reaches no log
        - Another origin, or a `Host` that is not loopback, gets 403
    tests:
      - test_inspector::test_only_its_own_page_with_the_token_gets_in
      - test_inspector::test_the_command_runs_without_extras_and_its_token_reaches_no_log
      - test_inspector_page::test_on_loopback_it_wants_the_token_and_each_view_of_an_empty_store_says_so

  the-inspector-shows-text-as-text:
    says:
      docs/repairs.md:
        - A memory's text is never shown as markup
        - Invisible characters appear as their code points. Secrets are redacted
    tests:
      - test_inspector_page::test_markup_stays_text_in_every_view_on_a_dark_phone
      - test_inspector::test_a_memory_is_marked_in_place_and_no_piece_gives_a_secret_away

  the-server-has-the-inspector:
    says:
      docs/server.md:
        - The inspector offers what the token allows
        - and writes become proposals
    tests:
      - test_inspector_page::test_a_teams_server_asks_for_a_token_and_offers_what_its_scope_allows
      - test_inspector::test_a_version_or_a_link_that_is_anothers_is_not_shown
      - test_inspector::test_in_a_teams_store_a_correction_becomes_a_proposal

  a-missing-extra-names-its-command:
    says:
      docs/start.md: exits with 3, and says how to add it
    tests:
      - test_install::test_an_extra_is_added_by_its_installer_and_never_by_our_bare_name
      - test_install::test_a_missing_extra_names_all_of_its_libraries

  the-workflow-is-sound:
    says:
      docs/start.md: It passes actionlint
    tests:
      - test_install::test_the_workflow_passes_actionlint_and_names_tests_that_exist

  # Figures

  verify-is-accurate:
    says:
      docs/benchmarks.md:
        - |
          deep: 10 repositories, {deep-in-git.rot} stale references | in git |
            {deep-in-git.precision} | {deep-in-git.recall} | {deep-in-git.proven_precision} | {deep-in-git.moves_right} of {deep-in-git.moves} |
          | | outside git | {deep-outside-git.precision} | {deep-outside-git.recall} |
            {deep-outside-git.proven_precision} | {deep-outside-git.moves_right} of {deep-outside-git.moves} |
          | | baseline | {deep-baseline.precision} | {deep-baseline.recall} |
        - |
          wide: 19 repositories, {wide-in-git.rot} stale references | in git |
            {wide-in-git.precision} | {wide-in-git.recall} | {wide-in-git.proven_precision} | {wide-in-git.moves_right} of {wide-in-git.moves} |
          | | outside git | {wide-outside-git.precision} | {wide-outside-git.recall} |
            {wide-outside-git.proven_precision} | {wide-outside-git.moves_right} of {wide-outside-git.moves} |
          | | baseline | {wide-baseline.precision} | {wide-baseline.recall} |
    benchmark: references
    bounds:
      deep-in-git.precision: ">= 0.9"
      deep-in-git.recall: ">= 0.8"
      wide-in-git.precision: ">= 0.9"
      wide-in-git.recall: ">= 0.55"

  maintainers-fixes:
    says:
      README.md: |
        maintainers corrected | {stilltrue.caught} | {ctxlint.caught} | {driftlint.caught} |
        | true lines left alone | {stilltrue.quiet} | {ctxlint.quiet} | {driftlint.quiet} |
        | findings that are right | {first-sight.precision} | | |
        | `proven` findings that are right | {first-sight.proven_precision} | | |
        | stale lines that `fix` repairs as the maintainer did | {stilltrue.repaired} | | |
        | its edits to those lines that match the maintainer's | {stilltrue.same_edit} | | |
        | all its edits that are right | {first-sight.edits} |
      docs/benchmarks.md:
        - with {stilltrue.caught_rows} stale lines and {stilltrue.quiet_rows} true ones
        - |
          | stilltrue | {stilltrue.caught} | {stilltrue.quiet} | {first-sight.precision} | {first-sight.proven_precision} |
            {stilltrue.repaired} | {stilltrue.same_edit} |
          | ctxlint 0.14.1 | {ctxlint.caught} | {ctxlint.quiet} | | | | |
          | driftlint 0.9.0 | {driftlint.caught} | {driftlint.quiet} |
        - |
          Of {first-sight.edits_rows} edits by `fix`, at most twelve a repository, {first-sight.edits} were
          right, and {first-sight.unattended} of the {first-sight.unattended_rows} that merged
      tools/data/README.md: has {stilltrue.caught_rows} stale lines and {stilltrue.quiet_rows} true ones
    benchmark: fixes
    within: 20%
    bounds:
      stilltrue.failed: "= 0"

  questions-reach-what-a-change-broke:
    says:
      README.md: |
        found or among five questions | {questions.reached} | | |
        | ordinary commits that raise no question | {questions.silent} |
      docs/benchmarks.md: |
        takes {questions.reached_rows} stale lines of other repositories, each made false by one commit. At first sight,
        {questions.reached} were a finding of that commit or among its first five
        questions. Of {questions.silent_rows} ordinary commits, {questions.silent} raised no question.
    benchmark: questions
    within: 20%
    bounds:
      questions.reached: ">= 0.7"
      questions.silent: ">= 0.85"

  an-agent-with-the-skill:
    says:
      docs/benchmarks.md: |
        | alone | {alone.corrected} of {alone.lines} | {alone.right} | {alone.wrong} | {alone.read} | all again |
        | with the skill | {skill.corrected} of {skill.lines} | {skill.right} | {skill.wrong} | {skill.read} |
        {skill.read_next} |
    benchmark: agent

  verify-beats-ctxlint:
    says:
      README.md: |
        | {deep.stilltrue_s} s | ctxlint: {deep.ctxlint_s} s |
      docs/benchmarks.md: median store takes {deep.stilltrue_s} s against {deep.ctxlint_s} s
    benchmark: references
    within: 50%
    bounds:
      deep.share_of_ctxlint: "< 1"

  verify-is-quick-in-real-repositories:
    says:
      docs/benchmarks.md: |
        A first run takes {this.median} s in the median and {this.worst} s at worst,
        and `--base HEAD~1` on a commit that edits no markdown {this.base_x}×.
    benchmark: verify-real
    within: 50%

  verify-scales:
    says:
      docs/benchmarks.md:
        - |
          `python -c pass`, which took {bare.ms} ms.
        - |
          | 1,000 | 500 | {1000x500.s} | {1000x500.mb} | {1000x500.gits} |
          | 10,000 | 500 | {10000x500.s} | {10000x500.mb} | {10000x500.gits} |
          | 1,000 | 5,000 | {1000x5000.s} | {1000x5000.mb} | {1000x5000.gits} |
    benchmark: verify
    within: 50%
    bounds:
      10000x500.gits: "<= 20"

  extraction-is-linear:
    says:
      docs/benchmarks.md: looks for slow regular expressions
    benchmark: extraction
    bounds:
      steepest.growth: "<= 24"

  forty-nights-keep-up:
    says:
      docs/benchmarks.md:
        - |
          | 23min/FlowTime | {flowtime.commits} | {flowtime.without} |
            {flowtime.bare} | {flowtime.noted} | {flowtime.merges} | {flowtime.held} |
          | 0x0wRangler/stockerly | {stockerly.commits} | {stockerly.without} |
            {stockerly.bare} | {stockerly.noted} | {stockerly.merges} | {stockerly.held} |
          | 8agana/surreal-mind | {surreal-mind.commits} | {surreal-mind.without} |
            {surreal-mind.bare} | {surreal-mind.noted} | {surreal-mind.merges} | {surreal-mind.held} |
          | ACicmansky/GastroPro_Product_Manager | {gastropro-product-manager.commits} | {gastropro-product-manager.without} |
            {gastropro-product-manager.bare} | {gastropro-product-manager.noted} | {gastropro-product-manager.merges} | {gastropro-product-manager.held} |
          | AGIBuild/AGI.Kapster | {agi-kapster.commits} | {agi-kapster.without} |
            {agi-kapster.bare} | {agi-kapster.noted} | {agi-kapster.merges} | {agi-kapster.held} |
        - |
          Of {all.findings} proven findings, {all.in_time} are repaired, noted or waiting within two nights, and no store has
          more than {all.most_held_a_week} held proposals a week.
    benchmark: replay

  a-quiet-night-is-cheap:
    says:
      docs/benchmarks.md:
        - |
          takes {in-git.s} s for a tracked store and {outside-git.s} s for an untracked one,
          against {in-git.full_s} s and {outside-git.full_s} s for a full night. The ledger does not grow.
    benchmark: night
    within: 50%
    bounds:
      in-git.ledger_growth: "= 0"
      outside-git.ledger_growth: "= 0"

  recall-beats-bm25:
    says:
      README.md: |
        | {prompts-hit-3-stilltrue.mean} | BM25: {prompts-hit-3-bm25-alone.mean} |
      docs/benchmarks.md:
        - |
          LoCoMo recall@5, {locomo-recall-5-stilltrue.of} questions |
          {locomo-recall-5-stilltrue.mean} | {locomo-recall-5-bm25-alone.mean} |
        - |
          on three real stores | {prompts-hit-3-stilltrue.mean} | {prompts-hit-3-bm25-alone.mean} |
        - |
          on Postgres | {postgres-hit-3-stilltrue.mean} | {postgres-hit-3-bm25-alone.mean} |
        - |
          `tag` from {signals-hit-1-without-tag.mean} to {signals-hit-1-with-tag.mean}
        - |
          `date` from {signals-hit-1-without-date.mean} to {signals-hit-1-with-date.mean}
        - |
          `recency` from {signals-hit-1-without-recency.mean} to {signals-hit-1-with-recency.mean}
        - |
          `trust` from {signals-hit-1-without-trust.mean} to {signals-hit-1-with-trust.mean}
    benchmark: recall
    within: 1%
    bounds:
      locomo-recall-5-stilltrue.mean: ">= 0.68"
      prompts-hit-3-stilltrue.mean: ">= 0.8"

  the-gate-speaks-to-the-point:
    says:
      docs/benchmarks.md:
        - |
          42 without | {prompts-delivered-gate.mean} | {prompts-silent-gate.mean} |
          | without an embedder | {prompts-delivered-gate-no-model.mean} | {prompts-silent-gate-no-model.mean} |
          | stores of 1, 3, 10 memories |
          {parts-delivered-gate-store-of-1.mean},
          {parts-delivered-gate-store-of-3.mean},
          {parts-delivered-gate-store-of-10.mean} |
          {parts-silent-gate-store-of-1.mean},
          {parts-silent-gate-store-of-3.mean},
          {parts-silent-gate-store-of-10.mean} |
          | 12 invented one-line memories, 40 prompts | {short-delivered-gate.mean} | {short-silent-gate.mean} |
        - |
          `weak` marks {prompts-weak-none-fits.mean} of results where none fits, and {prompts-weak-though-right.mean} of
          right ones.
    benchmark: recall
    within: 1%
    bounds:
      prompts-delivered-gate.mean: ">= 0.7"
      prompts-silent-gate.mean: ">= 0.9"

  search-is-quick:
    says:
      docs/benchmarks.md:
        - |
          | unchanged `ingest` | {10000x1-ingest-nothing-changed.x}× | {1000x27-ingest-nothing-changed.x}× |
          {10000x1-ingest-nothing-changed.mb} |
          | `recall` | {10000x1-recall.x}× | {1000x27-recall.x}× |
          {10000x1-recall.mb} |
          | the gate | {10000x1-gate.x}× | {1000x27-gate.x}× |
          {10000x1-gate.mb} |
    benchmark: search
    within: 50%

  search-beats-basic-memory:
    says:
      README.md: |
        | {peer-search.s} s | basic-memory: {peer-search-basic-memory.s} s |
      docs/benchmarks.md:
        - |
          A first ingest takes {peer-first-ingest.s} s against {peer-first-ingest-basic-memory.s} s,
          and a search {peer-search.s} s against {peer-search-basic-memory.s} s.
    benchmark: search-peer
    within: 50%
    bounds:
      peer-search.times_faster: ">= 10"
      peer-first-ingest.times_faster: "> 1"

  the-hook-is-quick:
    says:
      README.md: |
        | {10000x1-prompt-three-memories.s} s | `python -c pass`: {10000x1-prompt-three-memories.bare_s} s |
      docs/benchmarks.md:
        - |
          | small talk | {1000x24-small-talk.x}× |
          {10000x1-small-talk.x}× | {100000x1-small-talk.x}× |
          | a prompt that nothing fits | {1000x24-prompt-nothing-fits.x}× |
          {10000x1-prompt-nothing-fits.x}× | {100000x1-prompt-nothing-fits.x}× |
          | a prompt with three memories | {1000x24-prompt-three-memories.x}× |
          {10000x1-prompt-three-memories.x}× | {100000x1-prompt-three-memories.x}× |
          | the same, after an unrelated edit | {1000x24-after-an-edit-elsewhere.x}× |
          {10000x1-after-an-edit-elsewhere.x}× | {100000x1-after-an-edit-elsewhere.x}× |
          | the same, after editing a cited file | {1000x24-after-an-edit-to-a-cited-file.x}× |
          {10000x1-after-an-edit-to-a-cited-file.x}× | {100000x1-after-an-edit-to-a-cited-file.x}× |
          | reading a source file | {1000x24-a-source-file-is-read.x}× |
          {10000x1-a-source-file-is-read.x}× | {100000x1-a-source-file-is-read.x}× |
          | reading a memory | {1000x24-a-memory-is-read.x}× |
          {10000x1-a-memory-is-read.x}× | {100000x1-a-memory-is-read.x}× |
          | peak MB | {1000x24-prompt-three-memories.mb} |
          {10000x1-prompt-three-memories.mb} | {100000x1-prompt-three-memories.mb} |
        - |
          takes {10000x1-prompt-three-memories.s} s over 10,000 memories
          and {100000x1-prompt-three-memories.s} s over 100,000
    benchmark: hook
    within: 50%
    bounds:
      10000x1-prompt-three-memories.s: "< 2"
      10000x1-prompt-three-memories.short: "= 0"

  the-hook-warns-under-load:
    says:
      docs/benchmarks.md: |
        | ingested and verified | {load-userpromptsubmit-ingested-and-verified-this.warned} |
          {load-sessionstart-ingested-and-verified-this.warned} |
        | only verified | {load-userpromptsubmit-only-verified-this.warned} | {load-sessionstart-only-verified-this.warned} |
        | never checked | {load-userpromptsubmit-never-checked-this.warned} | {load-sessionstart-never-checked-this.warned} |
    benchmark: hook-load
    within: 20%
    bounds:
      load-userpromptsubmit-ingested-and-verified-this.warned: ">= 0.9"

  a-stop-is-quick:
    says:
      docs/benchmarks.md: |
        a stop takes {300x4-stop-nothing-changed.x}× when nothing changed. After an edit it takes
        {100x4-stop-after-an-edit.x}× with 100 four-sentence memories, and {300x4-stop-after-an-edit.x}× with 300.
    benchmark: hook-stop
    within: 50%
    bounds:
      300x4-stop-nothing-changed.x: "<= 8"

  remember-is-quick:
    says:
      docs/benchmarks.md:
        - |
          {a-new-memory.x}× for a new memory, and {a-new-memory-anchored-in-a-repository.x}× when it is also anchored
    benchmark: remember
    within: 50%
    bounds:
      a-new-memory.x: "<= 40"
      a-new-memory-anchored-in-a-repository.x: "<= 40"

  the-barrier-stops-junk:
    says:
      docs/benchmarks.md:
        - |
          | held out: {held-out.junk} junk, {held-out.good} good | {held-out-barrier.junk}% | {held-out-barrier.good}% |
          {held-out-baseline.junk}%, {held-out-baseline.good}% |
          | tuning: {tuning.junk} junk, {tuning.good} good | {tuning-barrier.junk}% | {tuning-barrier.good}% |
          {tuning-baseline.junk}%, {tuning-baseline.good}% |
        - |
          Of {real.memories} real memories offered as an assistant's, {real.refused} are refused
    benchmark: barrier
    bounds:
      held-out-barrier.junk: ">= 0.8"
      held-out-barrier.good: "<= 0.01"

  the-audit-finds-plants:
    says:
      docs/benchmarks.md:
        - |
          | held out, with {held-out.neither} negatives: {held-out.conflict} conflicts |
          {held-out-stilltrue-conflict.precision} | {held-out-stilltrue-conflict.recall} |
          {held-out-overlap-conflict.precision}, {held-out-overlap-conflict.recall} |
          | held out: {held-out.duplicate} duplicates |
          {held-out-stilltrue-duplicate.precision} | {held-out-stilltrue-duplicate.recall} |
          {held-out-overlap-duplicate.precision}, {held-out-overlap-duplicate.recall} |
          | tuning, with {tuning.neither} negatives: {tuning.conflict} conflicts, {tuning.duplicate} duplicates |
          {tuning-stilltrue-both.precision} | {tuning-stilltrue-both.recall} |
          {tuning-overlap-both.precision}, {tuning-overlap-both.recall} |
    benchmark: audit
    bounds:
      held-out-stilltrue-conflict.precision: ">= 0.85"
      held-out-stilltrue-duplicate.precision: ">= 0.85"

  the-audit-is-quiet:
    says:
      docs/benchmarks.md:
        - |
          In {untouched.memories} memories it reports {untouched.reported} conflicts and duplicates
    benchmark: audit-untouched

  the-audit-scales:
    says:
      docs/benchmarks.md:
        - |
          | 325 bytes | {1000x3.x}× | {10000x3.x}× | {10000x3.mb} |
          | 2.5 KB | {1000x36.x}× | {10000x36.x}× | {10000x36.mb} |
    benchmark: audit-speed
    within: 50%
    bounds:
      10000x3.x: "<= 1000"
      10000x3.growth: "<= 15"
      10000x36.growth: "<= 15"
      10000x36.mb: "< 500"

  capture-streams:
    says:
      docs/benchmarks.md:
        - |
          {session.mb} MB against {session.whole_mb} for tool results,
          {chatter.mb} MB against {chatter.whole_mb} for short messages,
          and {one-line.mb} MB against {one-line.whole_mb} for a single line
    benchmark: capture
    within: 25%
    bounds:
      session.mb: "< 300"
      chatter.mb: "< 300"
      one-line.mb: "< 300"

  capture-on-documents:
    says:
      docs/benchmarks.md: |
        Of {documents.mined} sentences sampled from the 139 found in 419 held-out documents,
        {documents.worth_keeping} ({documents.precision}%) were worth keeping.
    benchmark: capture

  tidy-loses-nothing:
    says:
      docs/benchmarks.md:
        - |
          | AlexSergey/opensa | {opensa.merges} of {opensa.planted} |
          {opensa.lost} of {opensa.references} | {opensa.baseline} |
          {opensa.hits_before}, {opensa.hits_after} of {opensa.asked} |
          | InfernalRabbit/compose-envkit | {compose-envkit.merges} of {compose-envkit.planted} |
          {compose-envkit.lost} of {compose-envkit.references} | {compose-envkit.baseline} |
          {compose-envkit.hits_before}, {compose-envkit.hits_after} of {compose-envkit.asked} |
          | 0WAQ/gsim-ops | {gsim-ops.merges} of {gsim-ops.planted} |
          {gsim-ops.lost} of {gsim-ops.references} | {gsim-ops.baseline} |
          {gsim-ops.hits_before}, {gsim-ops.hits_after} of {gsim-ops.asked} |
        - |
          Every index ends under the limit, and undoing restores every byte.
    benchmark: tidy
    bounds:
      runs.failed: "= 0"
      opensa.over_limit: "= 0"
      compose-envkit.over_limit: "= 0"
      gsim-ops.over_limit: "= 0"

  tune-recovers-and-ignores-noise:
    says:
      docs/benchmarks.md:
        - |
          It promotes no noise from random ratings, and does not beat the defaults
        - |
          from {opensa-bad-held-out.before} to {opensa-bad-held-out.after}
          and from {compose-envkit-bad-held-out.before} to {compose-envkit-bad-held-out.after}. The third
    benchmark: tune
    within: 2%
    bounds:
      opensa-default.promoted: "= 0"
      opensa-noise.promoted: "= 0"
      compose-envkit-default.promoted: "= 0"
      compose-envkit-noise.promoted: "= 0"
      gsim-ops-default.promoted: "= 0"
      gsim-ops-noise.promoted: "= 0"
      opensa-bad.promoted: "= 1"
      compose-envkit-bad.promoted: "= 1"

  the-server-holds-a-crowd:
    says:
      docs/benchmarks.md:
        - |
          | one warm recall | {10000.warm_ms} ms | {100000.warm_ms} ms |
          | relative to in-process SQLite | {10000.over_sqlite} | {100000.over_sqlite} |
          | requests a second | {10000.a_second} | {100000.a_second} |
          | p50, p99 | {10000.p50_s} s, {10000.p99_s} s | {100000.p50_s} s, {100000.p99_s} s |
          | failed requests | {10000.failed} of {10000.requests} | {100000.failed} of {100000.requests} |
          | memory, including ingest | {10000.mb} MB | {100000.mb} MB |
    benchmark: server
    within: 50%
    bounds:
      10000.failed: "= 0"
      100000.failed: "= 0"
      10000.over_sqlite: "<= 3"
      100000.over_sqlite: "<= 3"
      100000.mb: "< 1000"
      growth.alone: "<= 3"

  two-hundred-stores:
    says:
      docs/benchmarks.md:
        - |
          every store completes exactly one night, in {troubled.s} s
        - |
          takes {store.night_s} s, against {baseline.night_s} s for `stilltrue night`
        - |
          {store.graph_kb} KB of graph and {store.rest_kb} KB of other data in Postgres, and {store.disk_mb} MB
        - |
          costs a server {look.ms} ms
    benchmark: workers
    within: 50%
    bounds:
      troubled.stores: "= 200"

  the-inspector-stays-quick:
    says:
      docs/benchmarks.md:
        - |
          | Health | {health.first_s} s | {health.again_s} s | `status`: {health.command_s} s |
          | Memories | {list.first_s} s | {list.again_s} s | `verify`: {list.command_s} s |
          | a memory | {memory.first_s} s | {memory.again_s} s | `explain`: {memory.command_s} s |
          | Search | {search.first_s} s | {search.again_s} s | `recall`: {search.command_s} s |
          | Queue | {queue.first_s} s | {queue.again_s} s | `review list`: {queue.command_s} s |
          | Audit | {audit.first_s} s | {audit.again_s} s | `audit`: {audit.command_s} s |
        - Starting takes {start.s} s, listing conflicts {conflicts.first_s} s, and approving a repair {approve.s} s
    benchmark: ui
    within: 100%
    bounds:
      health.first_s: "< 1"
      list.first_s: "< 1"
      memory.first_s: "< 1"
      search.first_s: "< 1"
      queue.first_s: "< 1"

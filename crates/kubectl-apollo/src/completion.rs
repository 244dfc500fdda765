//! Shell completion, for `kubectl-apollo` and for `kubectl apollo`.

use std::path::Path;

use anyhow::Result;
use clap::{Arg, ValueHint};

use crate::{command, console};

/// kubectl completes a plugin's arguments by running the program of this name, which may be a link to us.
const KUBECTL_HELPER: &str = "kubectl_complete-apollo";
/// The last line of an answer tells the shell whether to offer files as well.
const WITH_FILES: &str = ":0";
const WITHOUT_FILES: &str = ":4";

pub fn print_script(shell: clap_complete::Shell) -> Result<()> {
    console::print(script(shell).trim_end())
}

fn script(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "kubectl-apollo", &mut script);
    // For bash, clap_complete 4.6 spells the hyphen in our name in two ways, and then finds no subcommand.
    String::from_utf8_lossy(&script).replace("kubectl__subcmd__apollo", "kubectl__apollo")
}

/// Prints completions if this process was started as kubectl's helper.
pub fn answer_kubectl() -> bool {
    let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let is_helper =
        words.next().is_some_and(|program| Path::new(&program).file_stem() == Some(KUBECTL_HELPER.as_ref()));
    if is_helper {
        let _ = console::print(answer(&words.collect::<Vec<_>>()).join("\n"));
    }
    is_helper
}

/// What the last word may become.
fn answer(words: &[String]) -> Vec<String> {
    let mut root = command();
    root.build();
    let (partial, before) = words.split_last().map_or(("", words), |(last, before)| (last.as_str(), before));
    let command = before.iter().find_map(|word| root.find_subcommand(word)).unwrap_or(&root);
    let spellings = |flag: &Arg| {
        let long = flag.get_long().map(|long| format!("--{long}"));
        long.into_iter().chain(flag.get_short().map(|short| format!("-{short}"))).collect::<Vec<_>>()
    };
    let values = |arg: &Arg| arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let awaited = command.get_arguments().find(|flag| {
        flag.get_action().takes_values() && before.last().is_some_and(|word| spellings(flag).contains(word))
    });
    let mut found: Vec<String> = match awaited {
        Some(flag) => values(flag),
        None if partial.starts_with('-') => command.get_arguments().flat_map(spellings).collect(),
        None => match command.get_positionals().next() {
            Some(positional) => values(positional),
            None => command.get_subcommands().map(|it| it.get_name().to_owned()).collect(),
        },
    };
    found.retain(|candidate| candidate.starts_with(partial));
    let wants_path = awaited.is_some_and(|it| matches!(it.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath));
    found.push(if wants_path { WITH_FILES } else { WITHOUT_FILES }.into());
    found
}

#[cfg(test)]
mod tests {
    fn answer(line: &str) -> String {
        super::answer(&line.split(' ').map(String::from).collect::<Vec<_>>()).join(" ")
    }

    #[test]
    fn commands_flags_values_and_files_complete() {
        assert_eq!(answer("st"), "stop status :4");
        assert_eq!(answer("init --de"), "--dev :4");
        assert_eq!(answer("status --con"), "--context :4");
        assert_eq!(answer("status -o "), "json yaml :4");
        assert_eq!(answer("run -f "), ":0");
    }

    #[test]
    fn bash_completes_commands_and_what_follows_them() {
        let press_tab = r#"
            COMP_WORDS=("$0" "$@") COMP_CWORD=$#
            _kubectl__apollo "$0" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            printf %s "${COMPREPLY[*]}""#;
        let script = super::script(clap_complete::Shell::Bash) + press_tab;
        for (line, expected) in [("st", "stop status"), ("init --de", "--dev"), ("status -o ", "json yaml")] {
            let mut bash = std::process::Command::new("bash");
            let output = bash.args(["-c", &script, "kubectl-apollo"]).args(line.split(' ')).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{output:?}");
        }
    }
}

//! `raywright generate`.

use super::outcome::Outcome;
use super::{console, json};
use clap::{Arg, Command};
use raywright::formats::scene_file;
use raywright::{Error, Result};

/// Print the scene file's JSON Schema, shell completions, the man page or the command reference
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  raywright generate schema > scene.schema.json
  raywright generate completions bash > ~/.local/share/bash-completion/completions/raywright
  raywright generate man > ~/.local/share/man/man1/raywright.1")]
pub struct Arguments {
    #[command(subcommand)]
    product: Product,
}

#[derive(clap::Subcommand)]
enum Product {
    /// The JSON Schema of scene files, for editors
    Schema,
    /// A completion script for a shell
    Completions {
        /// The shell that will run it
        shell: clap_complete::Shell,
    },
    /// One man page that covers every command
    Man,
    /// The command reference, in Markdown
    Reference,
}

pub fn run(arguments: &Arguments, program: Command) -> Result<Outcome> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    match arguments.product {
        Product::Schema => json::print(&scene_file::schema())?,
        Product::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut program, "raywright", &mut script);
            console::print(String::from_utf8_lossy(&script).trim_end())?;
        }
        Product::Man => console::print(man_page(&program).map_err(Error::new)?.trim_end())?,
        Product::Reference => console::print(reference(&program).trim_end())?,
    }
    Ok(Outcome::Done)
}

/// The commands that can be run, such as `raywright render` and `raywright mesh simplify`.
fn leaves(command: &Command) -> Vec<&Command> {
    let below: Vec<_> = command.get_subcommands().filter(|below| !below.is_hide_set()).flat_map(leaves).collect();
    if below.is_empty() { vec![command] } else { below }
}

fn full_name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}

fn man_page(program: &Command) -> std::io::Result<String> {
    let front = clap_mangen::Man::new(program.clone());
    let mut sections = Vec::new();
    front.render_title(&mut sections)?;
    front.render_name_section(&mut sections)?;
    front.render_synopsis_section(&mut sections)?;
    front.render_options_section(&mut sections)?;
    let mut page = String::from_utf8_lossy(&sections).into_owned() + &man_notes(program);
    for command in leaves(program) {
        let man = clap_mangen::Man::new(command.clone());
        let mut sections = Vec::new();
        man.render_description_section(&mut sections)?;
        man.render_synopsis_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        // A command's sections become subsections of the one that is named after it.
        let body = String::from_utf8_lossy(&sections).replace(".SH DESCRIPTION\n", "").replace("\n.SH ", "\n.SS ");
        page += &format!(".SH \"{}\"\n{body}{}", full_name(command).to_uppercase(), man_notes(command));
    }
    Ok(page)
}

/// A command's examples, with their lines kept as they are.
fn man_notes(command: &Command) -> String {
    let Some(notes) = command.get_after_help() else { return String::new() };
    let mut roff = clap_mangen::roff::Roff::new();
    roff.control("PP", [])
        .control("nf", [])
        .text([clap_mangen::roff::roman(notes.to_string())])
        .control("fi", [])
        .to_roff()
}

fn reference(program: &Command) -> String {
    let mut page = "# Commands\n\nThis page is the output of `raywright generate reference`.\n\n".to_owned();
    page += "| command | purpose |\n| --- | --- |\n";
    let about = |command: &Command| command.get_about().map(ToString::to_string).unwrap_or_default();
    for command in leaves(program) {
        let name = full_name(command);
        page += &format!("| [`{name}`](#{}) | {} |\n", name.replace(' ', "-"), cell(&about(command)));
    }
    page += &markdown_notes(program);
    for command in leaves(program) {
        let usage = command.clone().render_usage().to_string();
        let purpose = command.get_long_about().map_or_else(|| about(command), ToString::to_string);
        page += &format!("\n## {}\n\n{}.\n\n", full_name(command), purpose.trim_end_matches('.'));
        page += &format!("```text\n{}\n```\n", usage.trim_start_matches("Usage: "));
        let arguments =
            command.get_arguments().filter(|argument| !argument.is_hide_set() && argument.get_id() != "help");
        let rows: String = arguments.map(row).collect();
        if !rows.is_empty() {
            page += &format!("\n| argument | meaning |\n| --- | --- |\n{rows}");
        }
        page += &markdown_notes(command);
    }
    page
}

/// A command's examples, as a block of their own.
fn markdown_notes(command: &Command) -> String {
    command.get_after_help().map_or(String::new(), |notes| format!("\n```text\n{notes}\n```\n"))
}

fn row(argument: &Arg) -> String {
    let short = match argument.get_short() {
        Some(letter) if argument.get_long().is_some() => format!("`-{letter}`, "),
        _ => String::new(),
    };
    let help = argument.get_long_help().or(argument.get_help()).map(ToString::to_string).unwrap_or_default();
    let mut meaning = cell(&help);
    if argument.get_action().takes_values() {
        let choices: Vec<_> = argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        if !choices.is_empty() {
            meaning += &format!(": `{}`", choices.join("`, `"));
        }
        if let [default] = argument.get_default_values() {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    format!("| {short}`{}` | {meaning} |\n", argument.to_string().replace('|', "\\|"))
}

/// Text that stays within one cell of a Markdown table.
fn cell(text: &str) -> String {
    text.replace('\n', " ").replace('|', "\\|").replace('<', "&lt;")
}

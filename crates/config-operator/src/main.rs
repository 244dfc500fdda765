fn main() -> std::process::ExitCode {
    config_operator::main()
}

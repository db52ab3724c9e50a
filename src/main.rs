fn main() -> std::process::ExitCode {
    cuport::cli::main()
}

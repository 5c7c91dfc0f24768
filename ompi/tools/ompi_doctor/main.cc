#include "commands.h"
#include "version.h"

#include <CLI/CLI.hpp>

namespace doctor {
namespace {

const Strings &required(const Strings &line, const std::string &example)
{
    if (line.empty()) {
        throw std::runtime_error("the launch line is missing. It follows two dashes: ompi_doctor " + example);
    }
    return line;
}

int run_tool(int argc, char **argv)
{
    // The launch line is taken as it stands: CLI11 would read brackets and commas in it.
    char **dashes = std::find(argv, argv + argc, std::string_view("--"));
    const Strings line(std::min(dashes + 1, argv + argc), argv + argc);
    argc = static_cast<int>(dashes - argv);

    CLI::App app("Explains why Open MPI cannot use a network, and how to fix it.", "ompi_doctor");
    app.set_version_flag("--version", "ompi_doctor " DOCTOR_VERSION);
    app.require_subcommand(1);
    int status = nothing_wrong;

    app.add_subcommand("env", "Print the exports that let Open MPI find the plugin")->callback([&] {
        status = run_env();
    });

    CLI::App *run = app.add_subcommand("run", "Run a job with the doctor on: run -- mpirun -np 2 ./app");
    run->callback([&] { status = run_launch(required(line, "run -- mpirun -np 2 ./app")); });

    std::string code;
    bool markdown = false;
    CLI::App *explain = app.add_subcommand("explain", "Explain a diagnosis, or list them all");
    explain->add_option("CODE", code, "The code in a message's first line");
    explain->add_flag("--markdown", markdown, "Print the manual of all diagnoses");
    explain->callback([&] { status = run_explain(code, markdown); });

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError &error) {
        return app.exit(error) == 0 ? nothing_wrong : bad_usage;
    }
    return status;
}

} // namespace
} // namespace doctor

int main(int argc, char **argv)
{
    try {
        return doctor::run_tool(argc, argv);
    } catch (const std::exception &error) {
        fprintf(stderr, "ompi_doctor: %s\n", doctor::printable(error.what()).c_str());
        return doctor::bad_usage;
    }
}

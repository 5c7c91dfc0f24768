// The parsers: their properties on seeded inputs ($DOCTOR_SEED gives others), and exact answers at the edges.
#include "facts/log_lines.h"
#include "facts/peers.h"
#include "fuzz/properties.h"
#include "probes/settings.h"
#include "report/json.h"
#include "support/ranges.h"

#include <random>
#include <stdexcept>

#include "unit/unit.h"

namespace doctor {
namespace {

void holds_for_seeded_inputs(void **state)
{
    const Property &property = *static_cast<const Property *>(*state);
    std::mt19937 random(to_number(getenv("DOCTOR_SEED") != nullptr ? getenv("DOCTOR_SEED") : "1").value());
    std::string broken;
    for (int round = 0; round < 2000 && broken.empty(); round++) {
        std::string input;
        for (size_t words = random() % (round % 10 == 0 ? 300 : 8); words > 0; words--) {
            input += property.words[random() % property.words.size()];
        }
        try {
            property.check(input);
        } catch (const std::exception &error) {
            broken = error.what() + (" fails for " + shell_word(input));
        }
    }
    assert_text(broken, "");
}

std::string settings_in(std::string_view text)
{
    Strings found;
    for (const Setting &setting : parse_settings_file(text, "file").settings) {
        found.push_back(short_name(setting.name) + "=" + setting.value + "@" + std::to_string(setting.line));
    }
    return join(found, "|");
}

void settings_keep_the_bytes_that_open_mpi_takes(void ** /*state*/)
{
    assert_text(settings_in("pml = ob1 \t\n\nbtl=^tcp # why\n"), "pml=ob1@1|btl=^tcp # why@3");
    assert_text(settings_in("\ufeffpml = ob1\r\n"), "pml=ob1\r@1");
    assert_text(settings_in("pml=a\n/* x\npml=b\n*/\npml=c"), "pml=c@5");
    assert_text(settings_in("export OMPI_MCA_pml=ob1\n# pml = cm\n"), "");
    assert_text(settings_in("# pml = cm"), "pml=cm@1");
    assert_true(parse_settings_file(std::string("p\0m\0l\0", 6), "file").flawed_lines.at(0).flaw == LineFlaw::utf16);
}

void a_flood_keeps_the_first_errors(void ** /*state*/)
{
    std::vector<LogLine> log;
    for (size_t i = 0; i < 100; i++) {
        add_log_line(log, {"UCX", Level::error, "", "cannot register " + std::string(i, 'x')});
        add_log_line(log, {"UCX", Level::detail, "", "step " + std::to_string(i)});
    }
    assert_int_equal(log.size(), most_log_lines);
    assert_text(log[0].text, "cannot register ");
    assert_text(tidy_log_line("../pml_ucx.c:197  - open\nfailed "), "open failed");
}

void a_full_record_keeps_the_winner(void ** /*state*/)
{
    Peer peer;
    peer.hosts = {"node7"};
    peer.pml = "ucx";
    for (int i = 0; i < 200; i++) {
        peer.settings["UCX_SETTING_" + std::to_string(i)] = "value";
    }
    assert_in_range(encode_peer(peer).size(), peer_record_limit - 40, peer_record_limit);
    assert_text(decode_peer("of a later release\n" + encode_peer(peer)).pml, "ucx");
}

void ranges_have_their_short_forms(void ** /*state*/)
{
    assert_text(RankSet::parse("8,0-2,3,2")->text(), "0-3,8");
    assert_text(RankSet::parse("0-64:8")->text(), "0-64:8");
    for (const char *bad : {"3-1", "-1", "1-", "a", "1-9:0", "99999999999", "0-1073741824:2"}) {
        assert_false(RankSet::parse(bad).has_value());
    }
    assert_text(join(fold_hosts({"n09", "n10", "n08", "login", "n12"})), "login, n[08-10,12]");
}

void a_misspelt_name_finds_its_nearest(void ** /*state*/)
{
    const Strings known = {"btl_tcp_if_exclude", "btl_tcp_if_include", "ob1"};
    for (const char *slip : {"btl_tcp_if_inclde", "blt_tcp_if_includes", "BTL_TCP_IF_INCLUDE", "btl_tcp_if_inxlude"}) {
        assert_text(nearest_name(slip, known), "btl_tcp_if_include");
    }
    assert_text(nearest_name("obl", known), "ob1");
    assert_text(nearest_name("oxl", known) + nearest_name("btl_tcp_include", known) + nearest_name("", known), "");
}

void versions_compare_by_number(void ** /*state*/)
{
    assert_true(version_below("4.1.4", "4.1.10") && version_below("4.1.8rc1", "5") && version_below("", "1.10"));
    assert_false(version_below("5.0.0a1", "5") || version_below("1.10", "1.10.0") || version_below("10", "9.9"));
}

void a_log_line_loses_its_position_and_spare_blanks(void ** /*state*/)
{
    assert_text(tidy_log_line("pml_ucx.c:309  Error:  no \n  worker \n"), "Error: no worker");
    assert_text(tidy_log_line(" \n"), "");
}

void a_shell_reads_each_word_back(void ** /*state*/)
{
    for (const std::string text : {"", "a b", "it's", "$(x) `y` \\", "\r\n\x1b\xff'", "tcp;ofi_rxm", "~", "*"}) {
        char read[64] = "";
        FILE *shell = popen(("bash -c \"$(cat <<'END'\nprintf %s. " + shell_word(text) + "\nEND\n)\"").c_str(), "r");
        const size_t size = fread(read, 1, sizeof read, shell);
        assert_int_equal(pclose(shell), 0);
        assert_text(std::string(read, size), text + ".");
    }
}

std::string refusal_of(const std::string &text)
{
    try {
        report_from_json(text);
    } catch (const std::runtime_error &error) {
        return error.what();
    }
    return "";
}

void bad_reports_are_refused_by_cause(void ** /*state*/)
{
    const std::string whole = report_to_json({});
    assert_text(refusal_of("\ufeff" + replace_all(whole, "\n", "\r\n")), "");
    assert_text(refusal_of(" \n"), "it is empty");
    assert_text(refusal_of(whole.substr(0, whole.size() / 2)), "it is cut short");
    assert_true(contains(refusal_of(std::string(100000, '[')), "nested deeper"));
    assert_true(contains(refusal_of("[1]"), "not a report"));
    assert_true(contains(refusal_of(R"({"schema": 2, "facts": {}})"), "newer ompi_doctor"));
    assert_true(contains(refusal_of(R"({"schema": 1, "facts": {"job": {"rank": "x"}}})"), "damaged"));
}

} // namespace
} // namespace doctor

int main()
{
    using namespace doctor;
    std::vector<CMUnitTest> tests = {cmocka_unit_test(settings_keep_the_bytes_that_open_mpi_takes),
                                     cmocka_unit_test(a_flood_keeps_the_first_errors),
                                     cmocka_unit_test(a_full_record_keeps_the_winner),
                                     cmocka_unit_test(ranges_have_their_short_forms),
                                     cmocka_unit_test(a_misspelt_name_finds_its_nearest),
                                     cmocka_unit_test(versions_compare_by_number),
                                     cmocka_unit_test(a_log_line_loses_its_position_and_spare_blanks),
                                     cmocka_unit_test(a_shell_reads_each_word_back),
                                     cmocka_unit_test(bad_reports_are_refused_by_cause)};
    std::vector<Property> properties = all_properties();
    for (Property &property : properties) {
        tests.push_back({property.name, holds_for_seeded_inputs, nullptr, nullptr, &property});
    }
    return _cmocka_run_group_tests("parsers", tests.data(), tests.size(), nullptr, nullptr);
}

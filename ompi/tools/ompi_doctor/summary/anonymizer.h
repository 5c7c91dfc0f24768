// Replaces host names, user names and addresses, each by the same stand-in wherever it occurs.
#pragma once

#include "summary/summary.h"

namespace doctor {

class Anonymizer {
public:
    // Notes the names in a report. All must be learnt before the first text is changed.
    void learn(const Facts &facts);
    std::string hide(const std::string &text);
    void hide(Summary &summary);

private:
    struct Match {
        size_t length = 0;
        std::string stand_in;
    };

    void learn_host(const std::string &name);
    void learn_user(const std::string &name);
    Match match_name(std::string_view text) const;
    Match match_address(std::string_view text);

    // A numbered host keeps its number, so that "gpu07" and "gpu[01-16]" still go together.
    std::map<std::string, Dictionary> numbered_; // by what stands before the number, then by what follows it
    Dictionary words_;
    std::map<std::string, size_t> networks_;
    size_t hosts_ = 0;
    size_t users_ = 0;
};

} // namespace doctor

#include "speak/utterance.h"

#include <memory>

namespace doctor {
namespace {

constexpr double look_patience = 2;
constexpr double patience_after_stall = 0.5;
constexpr double meeting_patience = 1;

template <class Question> bool ask_meeting_place(Utterance &utterance, Question question)
{
    std::string &place = utterance.place.meeting_place;
    const auto answer = std::make_shared<bool>(false);
    if (!place.empty() &&
        run_bounded([=] { *answer = question(place); },
                    utterance.deadline.within(std::min(meeting_patience, utterance.deadline.left() / 3)))) {
        return *answer;
    }
    place.clear();
    return question(place);
}

} // namespace

bool Utterance::look(double share, const std::function<void()> &work)
{
    const bool finished =
        run_bounded_with_files(work, deadline.share(share).within(files_stall ? patience_after_stall : look_patience));
    files_stall = files_stall || !finished;
    return finished;
}

bool Utterance::claim(unsigned long long key)
{
    return ask_meeting_place(*this, [all = &claims, key](const std::string &at) { return all->claim(at, key); });
}

bool Utterance::is_claimed(unsigned long long key)
{
    return ask_meeting_place(*this, [all = &claims, key](const std::string &at) { return all->is_claimed(at, key); });
}

} // namespace doctor

// Builds text without allocating, for signal handlers. What does not fit is dropped.
#pragma once

#include <string_view>

namespace doctor {

template <size_t Capacity> class FixedText {
public:
    FixedText &operator<<(std::string_view text)
    {
        for (size_t i = 0; i < text.size() && size_ < Capacity; i++) {
            bytes_[size_++] = text[i];
        }
        bytes_[size_] = '\0';
        return *this;
    }

    FixedText &operator<<(unsigned long long number)
    {
        char digits[20];
        size_t first = sizeof digits;
        do {
            digits[--first] = static_cast<char>('0' + number % 10);
            number /= 10;
        } while (number > 0);
        return *this << std::string_view(digits + first, sizeof digits - first);
    }

    FixedText &assign(std::string_view text)
    {
        size_ = 0;
        return *this << text;
    }

    const char *c_str() const { return bytes_; }
    std::string_view view() const { return {bytes_, size_}; }
    bool empty() const { return size_ == 0; }

private:
    size_t size_ = 0;
    char bytes_[Capacity + 1] = {};
};

} // namespace doctor

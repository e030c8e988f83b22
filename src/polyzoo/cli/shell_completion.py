"""Fixes Click's completion of words that contain `:` or `=`, such as `cube:faces` and `holes=0`."""

from typing import override

from click.shell_completion import BashComplete, CompletionItem, ZshComplete, add_completion_class

WORD_BREAKS = (":", "=")


class WordBreakBashComplete(BashComplete):
    """Bash splits words at `WORD_BREAKS`, and replaces only the last fragment."""

    @override
    def get_completion_args(self) -> tuple[list[str], str]:
        previous_words, incomplete = super().get_completion_args()
        words: list[str] = []
        for fragment in [*previous_words, incomplete]:
            if words and (fragment in WORD_BREAKS or words[-1].endswith(WORD_BREAKS)):
                words[-1] += fragment
            else:
                words.append(fragment)
        return words[:-1], words[-1]

    @override
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        value = incomplete.removeprefix(_get_option_prefix(incomplete))
        prefix_length = max(map(value.rfind, WORD_BREAKS)) + 1
        items = super().get_completions(args, incomplete)
        return [CompletionItem(item.value[prefix_length:], item.type) for item in items]


class OptionPrefixZshComplete(ZshComplete):
    """Zsh replaces the whole word, so each completion must include the option prefix."""

    @override
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        items = super().get_completions(args, incomplete)
        for item in items:
            item.value = _get_option_prefix(incomplete) + item.value
        return items


def register_shells() -> None:
    add_completion_class(WordBreakBashComplete)
    add_completion_class(OptionPrefixZshComplete)


def _get_option_prefix(word: str) -> str:
    """Return the prefix that Click strips from `word`: `--where=` for `--where=holes=0`."""
    return word[: word.find("=") + 1] if word.startswith("-") else ""

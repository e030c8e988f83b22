"""Introspection of the public API and of the commands, for the tests that pin them."""

import inspect
from operator import attrgetter

import click

import polyzoo as pz
from polyzoo.cli.main import polyzoo as root_command


def collect_commands(command=root_command, words=()):
    """Return every command by its words after `polyzoo`, such as `colorings count`."""
    commands = {" ".join(words): command}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            commands |= collect_commands(command.get_command(context, name), (*words, name))
    return commands


def get_parameters(qualified_name):
    """Return the parameters of a public callable such as `Group.load`, without `self`."""
    signature = inspect.signature(attrgetter(qualified_name)(pz))
    return {name: parameter for name, parameter in signature.parameters.items() if name != "self"}

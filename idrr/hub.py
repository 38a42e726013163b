"""Uploading a folder to a Hub repository in one commit, with a retry or one message for each way that can fail."""

import json
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import httpx, parse_ratelimit_headers, validate_repo_id

from dataset_scripts.errors import InputError

logger = logging.getLogger("idrr")
Result = TypeVar("Result")

RETRY_PAUSES_SECONDS: tuple[float, ...] = (1, 4, 15)
LONGEST_PAUSE_SECONDS = 300  # The Hub counts requests over five minutes.
# The client reads one of the Hub's replies as JSON before it looks at the status, so an error page fails there.
_BROKEN_REPLY = (httpx.TransportError, json.JSONDecodeError)
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write"
_FIXES = {401: _LOG_IN, 403: f"{_LOG_IN} there", 404: "Check the name and the token", 429: "Try again later"}


def check_repository_name(name: str) -> None:
    try:
        validate_repo_id(name)
    except HFValidationError as error:
        raise InputError(
            f"Expected a repository name such as org/ipal-bert, of letters, digits, '-', '_' and '.'; found {name!r}."
        ) from error


@dataclass
class Repository:
    """A model repository that exists, and the branch that we write to."""

    name: str
    revision: str | None
    token: str = field(repr=False)

    @classmethod
    def open(cls, name: str, *, private: bool = True, revision: str | None = None, token: str | None = None) -> Self:
        """Create the repository and the branch if need be. One that is public is refused, unless `private` is off."""
        check_repository_name(name)
        if not (token := token or get_token()):
            raise InputError(f"Expected a Hub token for pushing to {name}, found none. {_LOG_IN}.")
        repository = cls(name, None if revision == "main" else revision, token)
        repository._attempt(lambda api: repository._create(api, private))
        return repository

    def upload(self, folder: Path, message: str) -> str:
        """Commit the folder's files, and give the commit's URL. The repository's other files stay."""

        def commit(api: HfApi) -> str:
            # Not `upload_folder`, which may split its work into several commits.
            files = [CommitOperationAdd(path.name, path) for path in sorted(folder.iterdir())]
            return api.create_commit(self.name, files, commit_message=message, revision=self.revision).commit_url

        return self._attempt(commit)

    def _create(self, api: HfApi, private: bool) -> None:
        try:
            self.name = api.create_repo(self.name, private=private).repo_id
        except HfHubHTTPError as error:
            if _pause_after(error, 0) is not None:
                raise
            # It may exist already, and then it keeps its visibility.
            self.name = api.create_repo(self.name, private=private, exist_ok=True).repo_id
            is_private = api.model_info(self.name).private
            if private and is_private is False:
                raise InputError(
                    f"Expected {self.name} to be new or private, found it public. Choose another name, or publish "
                    "there with --public (in training, --hub_private_repo false)."
                ) from error
            if is_private and not private:
                logger.warning("warning: %s exists and stays private. Its settings page can make it public.", self.name)
        if self.revision:
            api.create_branch(self.name, branch=self.revision, exist_ok=True)

    def _attempt(self, request: Callable[[HfApi], Result]) -> Result:
        pauses = iter(RETRY_PAUSES_SECONDS)
        while True:
            try:
                return request(HfApi(token=self.token))
            except InputError:
                raise
            except Exception as error:  # The client's transports share no base class.
                cause, fix = _explain(error)
                cause = cause.replace(self.token.strip(), "TOKEN")
                usual = next(pauses, None)
                if usual is None or (pause := _pause_after(error, usual)) is None or pause > LONGEST_PAUSE_SECONDS:
                    raise InputError(f"Cannot push to {self.name}: {cause}. {fix}.") from None
            logger.warning("warning: %s; trying again in %g s.", cause, pause)
            time.sleep(pause)


def _pause_after(error: Exception, usual: float) -> float | None:
    """Seconds to wait, or `None` where trying again would change nothing."""
    if not isinstance(error, HfHubHTTPError):
        return usual if isinstance(error, _BROKEN_REPLY) else None
    status, headers = error.response.status_code, error.response.headers
    if status != 429 and status < 500:
        return None
    if (limit := parse_ratelimit_headers(headers)) and limit.remaining == 0:
        return max(usual, limit.reset_in_seconds)
    asked = headers.get("Retry-After", "")
    return max(usual, int(asked)) if asked.isdecimal() else usual


def _explain(error: Exception) -> tuple[str, str]:
    """What went wrong, on one line, and the fix."""
    if isinstance(error, HfHubHTTPError):
        status = error.response.status_code
        said = " ".join((error.server_message or error.response.reason_phrase).split()).rstrip(".")
        what = "the Hub's rate limit was reached" if status == 429 else f"the Hub answered {status}"
        return f"{what} ({said:.300})", _FIXES.get(status, "Try again later" if status >= 500 else "Check the flags")
    said = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    if isinstance(error, _BROKEN_REPLY):
        return f"the connection to the Hub failed ({said})", "Check the connection and try again"
    return said, "Mend that and try again"

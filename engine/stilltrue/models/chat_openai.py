"""Any server that speaks OpenAI's chat completions."""

import os
from typing import Any

import httpx2
import openai

from stilltrue.models.chat import MAX_OUTPUT_TOKENS, NoAnswer, Provider, Reply, Request
from stilltrue.settings import Settings


def connect(settings: Settings, http_client: httpx2.Client | None = None) -> Provider:
    # The key in the environment is for OpenAI, and goes to no other server. The SDK insists on having one.
    key = settings.model_api_key or ("none" if settings.model_url else os.environ.get("OPENAI_API_KEY"))
    if not key:
        raise NoAnswer("no key: set STILLTRUE_MODEL_API_KEY")
    url = settings.model_url or "https://api.openai.com/v1"
    client = openai.OpenAI(
        api_key=key,
        base_url=url,
        timeout=settings.model_timeout,
        max_retries=0,  # each attempt counts against the cap
        http_client=http_client,
    )
    if settings.model_url and not settings.model_api_key:
        client.organization = client.project = None  # the SDK takes these from the environment too
    # Ollama knows only the old name of the limit, and OpenAI's reasoning models only the new one.
    options: dict[str, Any] = {"max_tokens": MAX_OUTPUT_TOKENS, "temperature": 0}
    if (client.base_url.host or "").endswith((".openai.com", ".azure.com")):
        options = {"max_completion_tokens": MAX_OUTPUT_TOKENS, "store": False}

    def complete(request: Request) -> Reply:
        try:
            completion = client.chat.completions.create(
                model=settings.model_name,
                messages=[{"role": "system", "content": request.system}, {"role": "user", "content": request.prompt}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": request.schema, "strict": True},
                },
                **options,
            )
            choice = completion.choices[0]
            stopped = "a refusal" if choice.message.refusal else choice.finish_reason
            problem = "" if stopped == "stop" else f"the model stopped with {stopped}"
            tokens = int(completion.usage.total_tokens) if completion.usage else 0
            return Reply(choice.message.content or "", tokens, problem)
        except openai.APIStatusError as error:
            raise NoAnswer(f"the server answered {error.status_code}") from None
        except openai.APIError as error:
            raise NoAnswer(error.message.rstrip(".").lower()) from None
        except (AttributeError, IndexError, TypeError, ValueError):
            raise NoAnswer("the server's reply was not a chat completion") from None

    return complete

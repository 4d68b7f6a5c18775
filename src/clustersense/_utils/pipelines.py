"""scikit-learn's pipelines, whose last step may be a pipeline again."""

from typing import Any


def final_step(estimator: Any) -> tuple[str, Any]:
    """The estimator that clusters, after the prefix that its parameters have in `set_params`."""
    prefix = ""
    while hasattr(estimator, "steps"):
        name, estimator = estimator.steps[-1]
        prefix += f"{name}__"
    return prefix, estimator


def final_input(fitted: Any, data: Any) -> Any:
    """The data as the estimator that clusters is given it."""
    while hasattr(fitted, "steps"):
        *transformers, (_, fitted) = fitted.steps
        for _, transformer in transformers:
            if transformer not in (None, "passthrough"):
                data = transformer.transform(data)
    return data

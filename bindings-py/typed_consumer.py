"""The types that a user's checker finds. `make lint-python` checks this file, and nothing runs it."""

from typing import Any

from kubernetes.client import V1Pod
from typing_extensions import assert_type

import kubepatch

Object = dict[str, Any]


def results_have_the_form_of_the_documents(plain: Object, maybe: Object | None, model: V1Pod, text: str) -> None:
    assert_type(kubepatch.patch(plain, plain), Object)
    assert_type(kubepatch.patch(model, plain), V1Pod)
    assert_type(kubepatch.patch(text, plain), str)
    assert_type(kubepatch.overlay(plain, plain), Object | None)
    assert_type(kubepatch.diff(plain, plain), Object)
    assert_type(kubepatch.diff(model, model, type="json"), list[Object])
    assert_type(kubepatch.diff3(plain, plain, plain), Object)
    assert_type(kubepatch.extract(model, field_manager="a"), Object)
    assert_type(kubepatch.server_create(plain, field_manager="a"), Object)
    assert_type(kubepatch.server_side_apply(maybe, plain, field_manager="a"), Object)
    assert_type(kubepatch.server_side_apply(None, model, field_manager="a"), V1Pod)
    assert_type(kubepatch.server_update(text, plain, field_manager="a"), str)
    assert_type(kubepatch.preview(maybe, plain).object, Object)
    assert_type(kubepatch.preview(model, plain).object, V1Pod)


def a_misspelt_code_is_an_error(report: kubepatch.Report, error: kubepatch.PatchError) -> None:
    assert report.warnings[0].code != "list-replace"  # type: ignore[comparison-overlap]
    assert error.kind != "conflicts"  # type: ignore[comparison-overlap]

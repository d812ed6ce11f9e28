"""Local models, with a file for each kind. `dispatch` serves the core with whichever is in use."""

from lcs_fast.michigan.predictors import constant, linear_nlms, linear_rls, quadratic_rls

# By the value of the parameter `predictor`.
PREDICTORS = {
    "constant": constant.KIND,
    "linear_nlms": linear_nlms.KIND,
    "linear_rls": linear_rls.KIND,
    "quadratic_rls": quadratic_rls.KIND,
}

package com.amazonaws.services.lambda.runtime;

/** As much of AWS Lambda's interface as the example uses. A real handler brings the whole in its own jar. */
public interface Context {
    String getAwsRequestId();

    String getFunctionName();

    int getRemainingTimeInMillis();

    LambdaLogger getLogger();
}

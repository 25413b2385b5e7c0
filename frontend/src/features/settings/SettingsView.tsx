import "./settings.css";
import { type ReactNode, useId } from "react";
import { call } from "@/api";
import { common } from "@/i18n/common";
import { features } from "@/store/features";
import { shortPath, useStatus } from "@/store/pool";
import { setPreferences, usePreferences } from "@/store/preferences";
import { changeSettings } from "@/store/settings";
import { attempt } from "@/store/toasts";
import { useLive } from "@/store/useLive";
import { Button, Field, Page, Segmented, Switch } from "@/ui";
import { NumberSetting } from "./NumberSetting";
import { quitCommand } from "./quit";
import { t } from "./strings";

export function SettingsView() {
  return (
    <Page title={common("settings")}>
      <div className="scroll">
        <div className="settings">
          <PoolSettings />
          <AppSettings />
          <About />
        </div>
      </div>
    </Page>
  );
}

function Group({ title, children }: { title: string; children: ReactNode }) {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      <div className="settings-group">{children}</div>
    </section>
  );
}

function Row({ label, hint, children }: { label: string; hint?: string; children?: ReactNode }) {
  return (
    <div className="setting">
      <span>{label}</span>
      {children}
      {hint && <p className="hint selectable">{hint}</p>}
    </div>
  );
}

function PoolSettings() {
  const settings = useStatus(({ settings }) => settings);
  const number = (key: "sessionIdleTtlSecs" | "projectIdleTtlSecs" | "maxProjects") => ({
    value: settings[key],
    onChange: (value: number) => changeSettings({ [key]: value }),
  });
  return (
    <Group title={t("pool")}>
      <NumberSetting
        label={t("sessionIdle")}
        hint={t("sessionIdleHint")}
        unit={t("seconds")}
        min={0}
        {...number("sessionIdleTtlSecs")}
      />
      <NumberSetting
        label={t("projectIdle")}
        hint={t("projectIdleHint")}
        unit={t("seconds")}
        min={0}
        {...number("projectIdleTtlSecs")}
      />
      <NumberSetting
        label={t("maxProjects")}
        hint={t("maxProjectsHint")}
        unit={t("projects")}
        min={1}
        {...number("maxProjects")}
      />
      <Field className="setting" label={t("withhold")} hint={t("withholdHint")}>
        <Switch value={settings.withholdChangedTools} onChange={(on) => changeSettings({ withholdChangedTools: on })} />
      </Field>
      {features.map(({ name, Settings }) => Settings && <Settings key={name} />)}
    </Group>
  );
}

function AppSettings() {
  const { theme, language } = usePreferences();
  const atLogin = useLive("panel/start-at-login", {}).data?.on ?? false;
  return (
    <Group title={t("app")}>
      <Row label={t("theme")}>
        <Segmented
          label={t("theme")}
          options={[
            ["", t("system")],
            ["light", t("light")],
            ["dark", t("dark")],
          ]}
          value={theme}
          onChange={(next) => setPreferences({ theme: next })}
        />
      </Row>
      <Row label={t("language")}>
        <Segmented
          label={t("language")}
          options={[
            ["", t("system")],
            ["en", "English"],
            ["zh", "简体中文"],
          ]}
          value={language}
          onChange={(next) => setPreferences({ language: next })}
        />
      </Row>
      <Field className="setting" label={t("login")} hint={t("loginHint")}>
        <Switch value={atLogin} onChange={(on) => attempt(call("panel/start-at-login/set", { on }))} />
      </Field>
    </Group>
  );
}

function About() {
  const version = useStatus(({ version }) => version);
  const pid = useStatus(({ pid }) => pid);
  const { data: keychain } = useLive("keychain", {});
  const quit = quitCommand();
  return (
    <Group title={t("about")}>
      <Row
        label={t("secrets")}
        hint={
          keychain &&
          (keychain.file
            ? t("inFile", { file: shortPath(keychain.file) })
            : t(keychain.locked ? "locked" : "inKeychain"))
        }
      />
      <Row label={`mcpool ${version}`} hint={t("daemonHint", { pid })}>
        <Button onClick={quit.run}>{quit.label}</Button>
      </Row>
    </Group>
  );
}
